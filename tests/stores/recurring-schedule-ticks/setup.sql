-- A CHECK constraint looks the time zone up in pg_timezone_names, which opens every zone file each time a schedule is advanced.
CREATE FUNCTION is_zone(z text) RETURNS boolean LANGUAGE sql STABLE AS
$$ SELECT EXISTS (SELECT FROM pg_timezone_names WHERE name = z) $$;
CREATE TABLE recurrence (
  recurrence_no int PRIMARY KEY, every interval NOT NULL, zone text NOT NULL, fires_at timestamptz NOT NULL) WITH (fillfactor = 80);
CREATE TABLE firing (
  firing_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, recurrence_no int NOT NULL, fired_at timestamptz NOT NULL DEFAULT now());
INSERT INTO recurrence
SELECT n, interval '1 hour' * (1 + n % 24), (ARRAY['UTC','Europe/Berlin','America/Chicago','Asia/Tokyo'])[1 + n % 4], now()
  FROM generate_series(1, 20000) n;
ALTER TABLE recurrence ADD CONSTRAINT recurrence_zone_known CHECK (is_zone(zone)) NOT VALID;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
