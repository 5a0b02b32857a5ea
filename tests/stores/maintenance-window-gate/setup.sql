-- A trigger merges all 12,000 maintenance windows into one multirange to test a single instant that their GiST index could answer.
CREATE TABLE maintenance(id int PRIMARY KEY, during tstzrange NOT NULL, EXCLUDE USING gist(during WITH &&));
INSERT INTO maintenance SELECT g,tstzrange(t,t+interval '10 min') FROM generate_series(1,12000) g, LATERAL (SELECT timestamptz '2030-01-01 00:00+00'+g*interval '1 hour' t) x;
CREATE TABLE job(id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, run_at timestamptz NOT NULL, held boolean NOT NULL);
CREATE OR REPLACE FUNCTION in_blackout(t timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT coalesce(range_agg(during) @> t,false) FROM maintenance); END $$;
CREATE FUNCTION hold_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.held:=in_blackout(NEW.run_at); RETURN NEW; END $$;
CREATE TRIGGER hold_job BEFORE INSERT ON job FOR EACH ROW EXECUTE FUNCTION hold_job();
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
