UPDATE job SET attempts = 1 WHERE job_id = 8;

---- create above / drop below ----

UPDATE job SET attempts = 0 WHERE job_id = 8;
