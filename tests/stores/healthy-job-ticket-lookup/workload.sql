\set k random(1,5000)
SELECT id,name FROM jobs WHERE ticket=:k AND (name ILIKE '%step%' OR name ~ '^task') ORDER BY lower(name) LIMIT 5 OFFSET 5;
