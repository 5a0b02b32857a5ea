\set first random(1, 149900)
SELECT asked.digest FROM (SELECT md5((:first::int + n)::text)::uuid AS digest FROM generate_series(1, 100) n) asked
 WHERE NOT EXISTS (SELECT FROM artifact a WHERE a.digest = asked.digest);
INSERT INTO build (inputs) VALUES (100);
