-- Expected: migration-blocks at line 2
REINDEX TABLE "Task 1";
