-- Expected: migration-blocks at line 2
ALTER TABLE job ADD COLUMN token uuid NOT NULL DEFAULT gen_random_uuid();
