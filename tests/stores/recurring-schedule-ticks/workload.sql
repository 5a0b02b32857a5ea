\set r random(1, 20000)
BEGIN;
SELECT every, zone FROM recurrence WHERE recurrence_no = :r FOR UPDATE;
INSERT INTO firing (recurrence_no) VALUES (:r);
UPDATE recurrence SET fires_at = fires_at + every WHERE recurrence_no = :r;
COMMIT;
