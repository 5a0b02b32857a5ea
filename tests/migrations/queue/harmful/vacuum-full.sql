-- Expected: migration-blocks at line 2
VACUUM FULL job;
