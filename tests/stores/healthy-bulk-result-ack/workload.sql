\set seed random(0, 149999)
SELECT target, last_ms FROM probe_job WHERE job_no = :seed;
UPDATE probe_job j SET runs = j.runs + 1, last_ms = r.ms, ran_at = now()
  FROM (SELECT (:seed::int + n * 1499) % 150000 AS job_no, 1 + (:seed::int + n * 37) % 900 AS ms FROM generate_series(1, 100) n) r
 WHERE j.job_no = r.job_no;
