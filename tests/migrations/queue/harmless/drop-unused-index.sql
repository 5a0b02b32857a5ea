-- Expected: passes
DROP INDEX job_attempts;
