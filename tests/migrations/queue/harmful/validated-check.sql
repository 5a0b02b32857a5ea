-- Expected: migration-blocks at line 2
ALTER TABLE job ADD CHECK (attempts >= 0);
