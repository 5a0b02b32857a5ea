-- Expected: migration-breaks at line 2
DROP FUNCTION steps_of;
