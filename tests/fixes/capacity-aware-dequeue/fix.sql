CREATE INDEX relay_message_handler_order ON relay_message (handler_id, importance DESC, id) WHERE situation = 'lined_up';
