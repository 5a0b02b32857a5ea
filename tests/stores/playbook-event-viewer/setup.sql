-- Events are partitioned by their run's day but fetched by run number alone, so every look-up probes all 150 partitions for six rows.
CREATE TABLE play (play_no int PRIMARY KEY, play_day date NOT NULL, viewed_at timestamptz) WITH (fillfactor = 80);
CREATE TABLE play_event (
  play_no int NOT NULL, counter int NOT NULL, play_day date NOT NULL, message text NOT NULL,
  PRIMARY KEY (play_no, counter, play_day)) PARTITION BY RANGE (play_day);
DO $$ BEGIN FOR d IN 0..149 LOOP
  EXECUTE format('CREATE TABLE play_event_%s PARTITION OF play_event FOR VALUES FROM (%L) TO (%L)', d, date '2024-01-01' + d, date '2024-01-02' + d);
END LOOP; END $$;
INSERT INTO play (play_no, play_day) SELECT n, date '2024-01-01' + n / 150 FROM generate_series(0, 22499) n;
INSERT INTO play_event SELECT play_no, c, play_day, 'task ' || c || ' ok on host ' || play_no % 97 FROM play, generate_series(1, 6) c ORDER BY 1, 2;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
