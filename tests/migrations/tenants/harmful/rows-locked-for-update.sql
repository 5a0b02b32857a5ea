-- Expected: migration-blocks at line 3
BEGIN;
SELECT count(*) FROM (SELECT FROM "Task" FOR UPDATE) locked;
COMMIT;
