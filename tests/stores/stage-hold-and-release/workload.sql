\set stage random(1, 200)
UPDATE task SET state = CASE state WHEN 'held' THEN 'waiting' ELSE 'held' END WHERE stage_no = :stage;
SELECT title, held, waiting FROM stage WHERE stage_no = :stage;
