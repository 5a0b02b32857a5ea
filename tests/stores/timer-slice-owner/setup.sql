-- BETWEEN two columns bounds the right index on one side only, so half of it is walked to find one disjoint range.
CREATE TABLE slices(id int PRIMARY KEY,lo int,hi int,host text);
INSERT INTO slices SELECT g,g*100,g*100+99,'h'||g%40 FROM generate_series(1,100000) g;
CREATE UNIQUE INDEX ON slices(lo,hi);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
