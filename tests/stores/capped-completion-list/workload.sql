\set queue random(1, 8)
BEGIN;
UPDATE queue SET last_seq = last_seq + 1 WHERE queue_no = :queue RETURNING last_seq AS seq \gset
INSERT INTO completion (queue_no, seq) VALUES (:queue, :seq);
DELETE FROM completion WHERE queue_no = :queue AND seq NOT IN (SELECT seq FROM completion WHERE queue_no = :queue ORDER BY seq DESC LIMIT 5000);
COMMIT;
