\set k 2000*random(1,20)
WITH RECURSIVE up AS (SELECT * FROM runs WHERE id=:k UNION ALL SELECT r.* FROM runs r JOIN up ON r.id=up.previous) SELECT id,input FROM up WHERE previous IS NULL;
