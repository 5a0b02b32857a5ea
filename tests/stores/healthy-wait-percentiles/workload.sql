\set kind random(1, 30)
\set waited random(0, 5000)
\set dice random(1, 200)
INSERT INTO job_start (kind_no, waited_ms) SELECT 1 + (:kind::int + n) % 30, (:waited::int * n) % 5000 FROM generate_series(1, 5) n;
\if :dice = 1
INSERT INTO wait_report (tier, starts, p50_p95_p99)
SELECT k.tier, count(*), percentile_cont(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY s.waited_ms)
  FROM (SELECT kind_no, waited_ms FROM job_start ORDER BY start_no DESC LIMIT 12000) s JOIN job_kind k USING (kind_no) GROUP BY k.tier;
\endif
