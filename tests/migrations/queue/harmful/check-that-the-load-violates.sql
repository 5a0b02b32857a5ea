-- Expected: migration-breaks at line 2
ALTER TABLE job ADD CONSTRAINT job_state_check CHECK (state IN ('ready', 'running', 'done')) NOT VALID;
