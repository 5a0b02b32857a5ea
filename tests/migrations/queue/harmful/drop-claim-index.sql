-- Expected: migration-regresses at line 3
ALTER TABLE job ADD COLUMN note text;
DROP INDEX CONCURRENTLY job_next;
COMMENT ON TABLE job IS 'One row for each job';
