\set q random(1, 3)
\set w random(0, 3)
INSERT INTO envelope (queue_id, weight) VALUES (:q, :w);
WITH chosen AS (
  SELECT envelope_id FROM envelope
   WHERE queue_id = :q AND stage < 'active' AND not_before <= now()
   ORDER BY weight DESC, sent_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
UPDATE envelope e SET stage = 'active' FROM chosen
 WHERE e.queue_id = :q AND e.envelope_id = chosen.envelope_id
RETURNING e.contents;
