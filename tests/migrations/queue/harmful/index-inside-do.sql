-- Expected: migration-blocks at line 2
DO $$
BEGIN
  EXECUTE format('CREATE INDEX %I ON job (owner) WHERE attempts > 9', 'job_retried');
END $$;
