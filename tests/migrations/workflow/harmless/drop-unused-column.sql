-- Expected: passes
ALTER TABLE run DROP COLUMN note;
