-- Expected: migration-regresses at line 2
CREATE INDEX CONCURRENTLY worker_seen ON worker (seen_at);
