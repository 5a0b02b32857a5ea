-- Expected: passes
ALTER TABLE job ALTER COLUMN owner TYPE varchar(80);
