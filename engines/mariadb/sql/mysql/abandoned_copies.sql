-- Those with our mark, whose run holds no lock and has no session in any of its copies.
SELECT event_schema FROM information_schema.events
 WHERE event_schema REGEXP '^headroom_[0-9a-f]{12}_[0-9]+$'
   AND event_comment = concat($1, event_schema)
   AND is_free_lock(left(event_schema, 22))
   AND NOT EXISTS (SELECT 1 FROM information_schema.processlist WHERE left(db, 22) = left(event_schema, 22))
