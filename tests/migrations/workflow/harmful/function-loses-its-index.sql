-- Expected: migration-regresses at line 2
CREATE OR REPLACE FUNCTION steps_of(wanted int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT count(*) FROM step WHERE run_id::text = wanted::text);
END $$;
