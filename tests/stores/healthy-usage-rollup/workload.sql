\set a random(1, 100000)
\set ms random(5, 5000)
\set report random(1, 250)
SELECT jobs_run, cpu_ms FROM meter WHERE account_no = :a;
UPDATE meter SET jobs_run = jobs_run + 1, cpu_ms = cpu_ms + :ms WHERE account_no = :a;
\if :report = 1
SELECT region, count(*), sum(jobs_run), sum(cpu_ms), max(cpu_ms) FROM meter GROUP BY region ORDER BY region;
\endif
