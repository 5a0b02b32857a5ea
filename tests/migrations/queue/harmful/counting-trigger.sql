-- Expected: migration-regresses at line 7
CREATE FUNCTION limit_pool() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT count(*) FROM job WHERE pool_id = NEW.pool_id) > 1e6 THEN RAISE 'full'; END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER limit_pool BEFORE INSERT ON job FOR EACH ROW EXECUTE FUNCTION limit_pool();
