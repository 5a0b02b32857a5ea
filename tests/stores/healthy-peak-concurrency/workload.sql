\set cores random(1, 8)
\set seen random(1, 80000)
\set dice random(1, 150)
\set back random(1, 9)
INSERT INTO lease (began_at, ended_at, cores, billing_day) VALUES (now() - interval '90 seconds', now(), :cores, current_date);
SELECT began_at, ended_at, cores FROM lease WHERE lease_no = :seen;
\if :dice = 1
SELECT at, in_use FROM (
  SELECT e.at, sum(e.change) OVER (ORDER BY e.at, e.change ROWS UNBOUNDED PRECEDING) AS in_use
    FROM lease l, LATERAL (VALUES (l.began_at, l.cores), (l.ended_at, -l.cores)) e (at, change)
   WHERE l.billing_day = current_date - :back::int) sweep
 ORDER BY in_use DESC, at LIMIT 1;
\endif
