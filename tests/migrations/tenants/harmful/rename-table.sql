-- Expected: migration-breaks at line 2
ALTER TABLE "Task" RENAME TO task;
