\set id random(1, 200)
UPDATE job SET attempts = attempts + 1 WHERE job_id = :id;
