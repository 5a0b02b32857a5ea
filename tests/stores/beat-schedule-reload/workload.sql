\set beat random(1, 4)
\set edit random(1, 200)
\set schedule random(1, 5000)
\if :edit = 1
UPDATE schedule SET enabled = NOT enabled WHERE schedule_id = :schedule;
\endif
SELECT version FROM schedule_version;
UPDATE beat SET ticked_at = now() WHERE beat_id = :beat;
