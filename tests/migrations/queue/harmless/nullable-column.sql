-- Expected: passes
ALTER TABLE job ADD COLUMN note text;
