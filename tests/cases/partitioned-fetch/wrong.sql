-- Finds the waiting rows, which then all have to be sorted.
CREATE INDEX envelope_waiting ON envelope (queue_id, not_before) WHERE stage < 'active';
