-- One statement reads and hashes 24 chunks to return a boolean, but sealing an upload must check every stored byte once.
CREATE TABLE upload(id int PRIMARY KEY, digest bytea, sealed_at timestamptz) WITH (fillfactor=70);
CREATE TABLE chunk(upload_id int REFERENCES upload, n int, data bytea NOT NULL, PRIMARY KEY(upload_id,n));
INSERT INTO upload SELECT generate_series(1,150);
INSERT INTO chunk SELECT u,n,sha256(int4send(u*100+n))||p FROM generate_series(1,150) u, generate_series(1,24) n,(SELECT string_agg(sha256(int4send(i)),'') p FROM generate_series(1,120) i) x ORDER BY u,n;
UPDATE upload u SET digest=(SELECT sha256(string_agg(data,'' ORDER BY n)) FROM chunk WHERE upload_id=u.id);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
