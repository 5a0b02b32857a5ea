-- A trigger raises an exact numeric to the power of thousands of attempts, one multiplication at a time, before capping the delay at an hour.
CREATE TABLE deliveries(id int PRIMARY KEY,attempts int,due timestamptz);
INSERT INTO deliveries SELECT g,2000+g%900,now() FROM generate_series(1,2000) g;
CREATE FUNCTION set_due() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE d numeric:=1; BEGIN
FOR i IN 1..NEW.attempts LOOP d:=d*1.25; END LOOP;
NEW.due:=now()+least(d,3600)::float8*interval '1 second'; RETURN NEW; END $$;
CREATE TRIGGER set_due BEFORE UPDATE ON deliveries FOR EACH ROW EXECUTE FUNCTION set_due();
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
