-- Expected: passes
SELECT 1;
