BEGIN;
INSERT INTO scratch_run DEFAULT VALUES RETURNING run_no AS run \gset
INSERT INTO shard SELECT :run::bigint, s FROM generate_series(1, 20) s;
INSERT INTO marker SELECT :run::bigint, s, m FROM generate_series(1, 20) s, generate_series(1, 5) m;
DELETE FROM scratch_run WHERE run_no = :run::bigint - 600;
COMMIT;
