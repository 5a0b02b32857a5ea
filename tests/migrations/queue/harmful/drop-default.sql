-- Expected: migration-breaks at line 3
ALTER TABLE job ALTER COLUMN owner DROP DEFAULT;
ALTER TABLE job ALTER COLUMN payload DROP DEFAULT;
