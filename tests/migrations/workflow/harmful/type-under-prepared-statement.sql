-- Expected: migration-breaks at line 2
ALTER TABLE run ALTER COLUMN name TYPE varchar;
