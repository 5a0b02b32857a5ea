-- Expected: passes
UPDATE run SET note = 'restarted' WHERE run_id = 17;
