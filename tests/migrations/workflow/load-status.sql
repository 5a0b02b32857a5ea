\set run random(1, 1000)
SELECT name, steps_of(run_id) FROM run WHERE run_id = :run;
