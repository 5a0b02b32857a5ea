-- Expected: migration-blocks at line 2
ALTER TABLE worker ADD CONSTRAINT worker_once UNIQUE (worker);
