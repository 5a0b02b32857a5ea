-- A looping function takes nearly all the time on three buffers, but each turn of the loop yields one of the 365 local firing times that the caller asked for.
CREATE TABLE schedule (schedule_id int PRIMARY KEY, zone text NOT NULL, local_time time NOT NULL, every_days int NOT NULL, viewed_at timestamptz) WITH (fillfactor = 80);
INSERT INTO schedule SELECT n, (ARRAY['Europe/Berlin','America/Chicago','Asia/Tokyo','Australia/Sydney'])[1 + n % 4], time '00:00' + (n % 96) * interval '15 min', 1 + n % 3 FROM generate_series(1, 20000) n;
CREATE FUNCTION firings(id int, first_day date, wanted int) RETURNS TABLE (fires_at timestamptz, label text) LANGUAGE plpgsql STABLE AS $$
DECLARE s schedule; wall timestamp;
BEGIN
  SELECT * INTO STRICT s FROM schedule WHERE schedule_id = id;
  FOR i IN 0..wanted - 1 LOOP
    wall := first_day + i * s.every_days + s.local_time;
    fires_at := wall AT TIME ZONE s.zone;
    label := to_char(wall, 'Dy DD Mon YYYY HH24:MI');
    RETURN NEXT;
  END LOOP;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
