-- Expected: passes
CREATE INDEX CONCURRENTLY job_retried ON job (owner) WHERE attempts > 9;
