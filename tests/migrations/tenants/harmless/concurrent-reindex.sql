-- Expected: passes
REINDEX TABLE CONCURRENTLY "Task 1";
