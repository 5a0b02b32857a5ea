\set seed random(1, 100000)
BEGIN;
INSERT INTO consumed_batch (seed) VALUES (:seed);
UPDATE checkpoint SET position = position + 1 + (:seed::int * partition_no) % 97, saved_at = now();
COMMIT;
