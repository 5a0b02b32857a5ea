\set queue random(1, 8)
INSERT INTO message (queue_no) VALUES (:queue);
SELECT title, needs_worker FROM queue_demand WHERE queue_no = :queue;
DELETE FROM message WHERE queue_no = :queue AND message_no = (SELECT message_no FROM message WHERE queue_no = :queue ORDER BY message_no LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING body;
