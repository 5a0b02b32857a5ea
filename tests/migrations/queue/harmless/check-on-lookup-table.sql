-- Expected: passes
ALTER TABLE pool ADD CHECK (name <> '');
