-- Expected: healthy
-- An event log in monthly partitions, keyed by random ids. Its indexes grew by splitting, so they
-- look fragmented and about 70% full, which is where such an index settles after any rebuild.
CREATE TABLE run_event (
  run_key   uuid NOT NULL,
  logged_on date NOT NULL,
  serial_no bigint GENERATED ALWAYS AS IDENTITY,
  remark    text NOT NULL DEFAULT repeat('x', 70),
  PRIMARY KEY (run_key, logged_on, serial_no)
) PARTITION BY RANGE (logged_on);
CREATE TABLE run_event_may PARTITION OF run_event FOR VALUES FROM ('2024-05-01') TO ('2024-06-01');
CREATE TABLE run_event_june PARTITION OF run_event FOR VALUES FROM ('2024-06-01') TO ('2024-07-01');
INSERT INTO run_event (run_key, logged_on)
SELECT md5((n / 3)::text)::uuid, date '2024-05-01' + n / 1500 FROM generate_series(0, 89999) n;
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE run_event;
