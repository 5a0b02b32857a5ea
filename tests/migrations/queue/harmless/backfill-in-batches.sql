-- Expected: passes
ALTER TABLE job ADD COLUMN cost int;
DO $$
BEGIN
  FOR low IN 1..5000 BY 500 LOOP
    UPDATE job SET cost = 1 WHERE job_id BETWEEN low AND low + 499;
    COMMIT;
  END LOOP;
END $$;
