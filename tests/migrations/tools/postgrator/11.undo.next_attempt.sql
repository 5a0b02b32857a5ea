COMMENT ON COLUMN job.note IS NULL;
DROP FUNCTION next_attempt(int);
