-- An UPDATE ... FROM joins a backfill to all 12,000 of its open slices to mark it active, and all matches but the first are thrown away.
CREATE TABLE backfill(id int PRIMARY KEY, name text NOT NULL, active_at timestamptz) WITH (fillfactor=50);
INSERT INTO backfill SELECT g,'backfill-'||g FROM generate_series(1,10) g;
CREATE TABLE slice(backfill_id int REFERENCES backfill, n int, open boolean NOT NULL, PRIMARY KEY(backfill_id,n));
INSERT INTO slice SELECT b,n,true FROM generate_series(1,12000) n, generate_series(1,10) b;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
