-- A trigger finds a crontab entry's next firing by generating every minute of the coming five weeks and keeping the earliest that matches.
CREATE TABLE crontab (entry_no int PRIMARY KEY, command text NOT NULL, minutes int[] NOT NULL, hours int[] NOT NULL, weekdays int[] NOT NULL,
  fired_at timestamp NOT NULL, next_at timestamp NOT NULL) WITH (fillfactor = 80);
INSERT INTO crontab SELECT n, 'report-' || n, ARRAY[n % 30, n % 30 + 30], ARRAY[n % 12, n % 12 + 12],
  CASE WHEN n % 3 = 0 THEN ARRAY[1, 2, 3, 4, 5] ELSE ARRAY[0, 1, 2, 3, 4, 5, 6] END,
  timestamp '2024-01-01', timestamp '2024-01-02' + make_interval(hours => n % 12, mins => n % 30) FROM generate_series(1, 2000) n;
CREATE TABLE firing (firing_no bigserial PRIMARY KEY, entry_no int NOT NULL, planned_at timestamp NOT NULL);
CREATE FUNCTION next_firing(since timestamp, minutes int[], hours int[], weekdays int[]) RETURNS timestamp LANGUAGE sql IMMUTABLE AS $$
  SELECT min(t) FROM generate_series(date_trunc('minute', since) + interval '1 minute', since + interval '35 days', interval '1 minute') t
   WHERE date_part('minute', t)::int = ANY (minutes) AND date_part('hour', t)::int = ANY (hours) AND date_part('dow', t)::int = ANY (weekdays) $$;
CREATE FUNCTION crontab_advance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.next_at := next_firing(NEW.fired_at, NEW.minutes, NEW.hours, NEW.weekdays);
  RETURN NEW;
END $$;
CREATE TRIGGER crontab_advance BEFORE UPDATE OF fired_at ON crontab FOR EACH ROW EXECUTE FUNCTION crontab_advance();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
