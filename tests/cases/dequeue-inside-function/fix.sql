-- The sort order leads, and the range is checked inside the index.
CREATE INDEX CONCURRENTLY chore_next ON chore (niceness, due_at) WHERE taken_by IS NULL;
