-- Expected: migration-regresses at line 2
DROP INDEX "Task by key";
