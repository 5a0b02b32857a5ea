\set run random(1, 20000)
SELECT flow_id, state FROM flow_run WHERE run_id = :run;
UPDATE flow_run SET state = CASE state WHEN 'running' THEN 'waiting' ELSE 'running' END, changed_at = now() WHERE run_id = :run;
