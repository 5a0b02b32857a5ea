\set q random(1, 3)
\set j random(1, 60000)
UPDATE job SET attempts = attempts + 1 WHERE id = :j;
SELECT id, title, attempts, count(*) OVER () > 25 AS has_next FROM job WHERE queue_id = :q ORDER BY queue_id, id LIMIT 25;
