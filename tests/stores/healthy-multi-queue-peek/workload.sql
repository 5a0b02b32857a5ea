\set j random(1, 60000)
SELECT * FROM queue_heads ORDER BY priority, id LIMIT 5;
SELECT task FROM job WHERE id = :j;
