-- A thief draws one job by ORDER BY random(), which reads and ranks the whole backlog.
CREATE TABLE jobs(id int PRIMARY KEY,worker int,args text);
INSERT INTO jobs SELECT g,g%50,md5(g::text) FROM generate_series(1,60000) g;

SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
