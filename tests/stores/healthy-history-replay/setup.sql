-- One read takes all the time and returns 1,000 rows, but a replaying worker needs each and they lie together.
CREATE TABLE history(run int,n int,event text,PRIMARY KEY(run,n));
INSERT INTO history SELECT g/1000+1,g%1000,md5(g::text) FROM generate_series(0,59999) g;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
