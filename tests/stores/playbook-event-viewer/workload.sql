\set p random(0, 22499)
UPDATE play SET viewed_at = now() WHERE play_no = :p RETURNING play_day - date '2024-01-01' AS day_no \gset
SELECT counter, message FROM play_event WHERE play_no = :p ORDER BY counter;
