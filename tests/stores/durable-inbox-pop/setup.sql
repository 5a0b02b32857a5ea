-- Each pop creates and drops a temporary table, with its index and TOAST table, to carry one message from the queue to the inbox.
CREATE TABLE envelope (envelope_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, kind text NOT NULL, body text NOT NULL, sent_at timestamptz NOT NULL DEFAULT now())
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
INSERT INTO envelope (kind, body) SELECT 'invoice', md5(n::text) FROM generate_series(1, 3000) n;
CREATE TABLE inbox (envelope_no bigint PRIMARY KEY, kind text NOT NULL, body text NOT NULL, sent_at timestamptz NOT NULL, node int NOT NULL);
CREATE FUNCTION pop_durably(p_node int) RETURNS SETOF envelope LANGUAGE plpgsql AS $$
BEGIN
  CREATE TEMP TABLE popped (envelope_no bigint PRIMARY KEY, kind text NOT NULL, body text NOT NULL, sent_at timestamptz NOT NULL);
  INSERT INTO popped SELECT * FROM envelope ORDER BY envelope_no LIMIT 1 FOR UPDATE SKIP LOCKED;
  DELETE FROM envelope WHERE envelope_no = ANY (ARRAY(SELECT envelope_no FROM popped));
  INSERT INTO inbox SELECT *, p_node FROM popped;
  RETURN QUERY SELECT * FROM popped;
  DROP TABLE popped;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
