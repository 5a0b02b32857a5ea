\set p random(0, 49)
\set j :p * 600 + random(0, 599)
\set toggle random(1, 500)
\if :toggle = 1
UPDATE pool SET paused = NOT paused WHERE pool_no = :p;
\endif
UPDATE pool SET polled_at = now() WHERE pool_no = :p;
UPDATE pool_job j SET held = p.paused FROM pool p WHERE p.pool_no = :p AND j.pool_no = p.pool_no;
SELECT command, held FROM pool_job WHERE job_no = :j;
