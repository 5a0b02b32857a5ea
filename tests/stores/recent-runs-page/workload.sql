\set project random(0, 5)
\set run random(90001, 90060)
SELECT run_no, script, created_at, outcome FROM any_run WHERE project = :project ORDER BY created_at DESC LIMIT 20;
UPDATE live_run SET touched_at = now() WHERE run_no = :run;
