-- Expected: migration-blocks at line 3
ALTER TABLE job ADD COLUMN cost int;
UPDATE job SET cost = 1 WHERE cost IS NULL;
