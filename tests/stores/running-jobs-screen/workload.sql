\set a random(1, 4800)
SELECT adopt_jobs();
UPDATE job SET progress = progress + 1 WHERE id = :a;
SELECT * FROM job_screen WHERE id >= :a ORDER BY id LIMIT 200;
