\set schedule random(1, 40)
BEGIN;
UPDATE schedule SET due_through = due_through + every WHERE schedule_no = :schedule;
INSERT INTO run (schedule_no, logical_at)
SELECT s.schedule_no, t FROM schedule s, generate_series(s.starts_at, s.due_through, s.every) t WHERE s.schedule_no = :schedule
ON CONFLICT DO NOTHING;
COMMIT;
