-- Expected: migration-breaks at line 2
TRUNCATE "Task";
