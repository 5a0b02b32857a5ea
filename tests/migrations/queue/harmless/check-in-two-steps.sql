-- Expected: passes
ALTER TABLE job ADD CONSTRAINT job_attempts_check CHECK (attempts >= 0) NOT VALID;
ALTER TABLE job VALIDATE CONSTRAINT job_attempts_check;
