-- A view over 64 partitions is sorted and filtered with a leading-wildcard ILIKE, but each call is pruned to one partition and the dozen timers of one workflow.
CREATE TABLE timer (workflow_no int, timer_no int, label text NOT NULL, fires_at timestamptz NOT NULL, PRIMARY KEY (workflow_no, timer_no)) PARTITION BY HASH (workflow_no);
DO $$ BEGIN
  FOR p IN 0..63 LOOP
    EXECUTE format('CREATE TABLE timer_%s PARTITION OF timer FOR VALUES WITH (MODULUS 64, REMAINDER %s) WITH (fillfactor = 85)', p, p);
  END LOOP;
END $$;
INSERT INTO timer SELECT w, t, 'step ' || t || (ARRAY[' Retry wait', ' deadline', ' retry limit'])[1 + t % 3], now() + abs(hashint4(w * 16 + t)) % 9000 * interval '1 second'
  FROM generate_series(1, 8000) w, generate_series(1, 12) t ORDER BY w, t;
CREATE VIEW timer_order AS SELECT workflow_no, timer_no, label, fires_at, rank() OVER (PARTITION BY workflow_no ORDER BY fires_at) AS turn FROM timer;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
