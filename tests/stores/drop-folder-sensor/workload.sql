\set a random(1, 59000)
SELECT * FROM unseen_files(ARRAY(SELECT 'inbox/part-' || (:a::int + g) FROM generate_series(1, 20) g));
UPDATE sensor SET poked_at = now() WHERE id = 1;
