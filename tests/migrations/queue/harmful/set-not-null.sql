-- Expected: migration-blocks at line 2
ALTER TABLE job ALTER COLUMN owner SET NOT NULL;
