-- Tries a statement, and creates each role that the server says it lacks.
DO $$
DECLARE
  missing text;
BEGIN
  LOOP
    BEGIN
      EXECUTE current_setting('headroom.first');
      IF current_setting('headroom.second') = 'keep' THEN RETURN; END IF;
      RAISE EXCEPTION 'undo';
    EXCEPTION WHEN OTHERS THEN
      missing := substring(SQLERRM FROM '^role "(.*)" does not exist$');
    END;
    EXIT WHEN missing IS NULL;
    EXECUTE format('CREATE ROLE %I', missing);
  END LOOP;
END $$
