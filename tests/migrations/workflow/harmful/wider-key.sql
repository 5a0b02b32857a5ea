-- Expected: migration-blocks at line 2
ALTER TABLE step ALTER COLUMN step_id TYPE bigint;
