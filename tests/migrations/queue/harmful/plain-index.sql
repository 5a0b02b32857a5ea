-- Expected: migration-blocks at line 2
CREATE INDEX job_retried ON job (owner) WHERE attempts > 9;
