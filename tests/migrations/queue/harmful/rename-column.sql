-- Expected: migration-breaks at line 2
ALTER TABLE job RENAME COLUMN priority TO rank;
