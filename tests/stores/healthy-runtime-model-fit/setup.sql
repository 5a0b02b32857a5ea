-- A rare roll-up scans a whole table for one row, but a least-squares fit of revisable measurements needs every row.
CREATE TABLE samples(id int PRIMARY KEY,input_mb float8,seconds float8);
INSERT INTO samples SELECT g,g%700,g%700*2+random() FROM generate_series(1,15000) g;

SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
