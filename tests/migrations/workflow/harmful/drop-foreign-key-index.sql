-- Expected: migration-regresses at line 2
DROP INDEX CONCURRENTLY step_run;
