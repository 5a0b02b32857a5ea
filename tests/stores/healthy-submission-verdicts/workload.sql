\set base random(1, 1000000)
\set job random(1, 30000)
SELECT submit_each(jsonb_agg(jsonb_build_object('args', jsonb_build_object('order', :base::int + n), 'delay', n || ' seconds', 'priority', CASE WHEN (:base::int + n) % 500 = 0 THEN 99 ELSE n % 10 END))) FROM generate_series(1, 25) n;
SELECT args, run_after FROM submission WHERE job_no = :job;
