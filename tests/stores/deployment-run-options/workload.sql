\set k random(1,30)
SELECT * FROM run_options WHERE id=:k;
