\set schedule random(1, 20000)
\set day random(0, 700)
SELECT fires_at, label FROM firings(:schedule, date '2030-01-01' + :day::int, 365);
UPDATE schedule SET viewed_at = now() WHERE schedule_id = :schedule;
