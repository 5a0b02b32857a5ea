\set j random(1, 3000)
\set s random(1, 5)
\set r random(1, 250)
UPDATE job_event SET took_ms = took_ms + 1 WHERE job_id = :j AND seq = :s;
\if :r = 1
SELECT came_from, state, count(*), avg(took_ms), max(took_ms) FROM (SELECT lag(state) OVER (PARTITION BY job_id ORDER BY seq) came_from, state, took_ms FROM job_event) t GROUP BY ROLLUP (came_from, state);
\endif
