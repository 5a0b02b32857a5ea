-- An anti-join spends hundreds of buffers to return about two rows, but the caller asks about 100 digests and each gets the one index probe that it needs.
CREATE TABLE artifact (digest uuid PRIMARY KEY, bytes int NOT NULL);
INSERT INTO artifact SELECT md5(n::text)::uuid, 1000 + n % 90000 FROM generate_series(1, 150000) n WHERE n % 50 <> 0;
CREATE TABLE build (build_no bigserial PRIMARY KEY, inputs int NOT NULL, asked_at timestamptz NOT NULL DEFAULT now());
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
