\set worker random(1, 4000)
UPDATE worker SET seen_at = now() WHERE worker_no = :worker;
SELECT job_no, worker_key FROM lease WHERE worker_key <> ALL (ARRAY(SELECT worker_key FROM worker WHERE NOT retired)) ORDER BY job_no;
