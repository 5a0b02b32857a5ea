\set k random(1,50)
SELECT id,args FROM jobs ORDER BY random() LIMIT 1;
