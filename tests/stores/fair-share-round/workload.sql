\set j random(1, 400)
SELECT * FROM next_fair_jobs;
UPDATE job SET offers = offers + 1 WHERE id = :j;
