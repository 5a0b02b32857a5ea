-- Expected: migration-blocks at line 4
BEGIN;
ALTER TABLE job ADD COLUMN digest text;
CREATE INDEX archive_digest ON archive (digest);
COMMIT;
