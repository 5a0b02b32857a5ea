\set entry random(1, 2000)
BEGIN;
INSERT INTO firing (entry_no, planned_at) SELECT entry_no, next_at FROM crontab WHERE entry_no = :entry;
UPDATE crontab SET fired_at = next_at WHERE entry_no = :entry;
COMMIT;
