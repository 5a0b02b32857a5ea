-- Each of 800 subscriptions is its own trigger with a WHEN clause, so every one-row update parses and tests 800 conditions to fire one.
CREATE TABLE flow_run (run_id int PRIMARY KEY, flow_id int NOT NULL, state text NOT NULL, changed_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 80);
CREATE TABLE hook (hook_id int PRIMARY KEY, flow_id int NOT NULL UNIQUE, target text NOT NULL);
CREATE TABLE hook_call (call_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, hook_id int NOT NULL, run_id int NOT NULL, state text NOT NULL);
INSERT INTO flow_run SELECT n, 1 + n % 800, 'running' FROM generate_series(1, 20000) n;
INSERT INTO hook SELECT n, n, 'channel-' || n FROM generate_series(1, 800) n;
CREATE FUNCTION call_hook() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO hook_call (hook_id, run_id, state) VALUES (TG_ARGV[0]::int, NEW.run_id, NEW.state); RETURN NULL; END $$;
DO $$ DECLARE h hook; BEGIN
  FOR h IN SELECT * FROM hook LOOP
    EXECUTE format('CREATE TRIGGER hook_%s AFTER UPDATE ON flow_run FOR EACH ROW WHEN (NEW.flow_id = %s AND NEW.state <> OLD.state) EXECUTE FUNCTION call_hook(%s)', h.hook_id, h.flow_id, h.hook_id);
  END LOOP;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
