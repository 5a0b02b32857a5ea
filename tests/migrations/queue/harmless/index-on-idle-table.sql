-- Expected: passes
CREATE INDEX archive_digest ON archive (digest);
