-- Expected: passes
ALTER TABLE job ADD COLUMN region text NOT NULL DEFAULT 'eu';
