-- Expected: passes
ALTER TABLE "Task 0" SET (autovacuum_vacuum_scale_factor = 0.01);
