-- The range leads, so every due row still has to be sorted.
CREATE INDEX CONCURRENTLY chore_next ON chore (due_at, niceness) WHERE taken_by IS NULL;
