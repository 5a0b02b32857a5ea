-- The monitor tests each lease with "<> ALL" against an array of live workers, which is searched from its start for every row and never hashed.
CREATE TABLE worker (worker_no int PRIMARY KEY, worker_key uuid NOT NULL, retired boolean NOT NULL, seen_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor = 80);
INSERT INTO worker (worker_no, worker_key, retired) SELECT n, md5('w' || n)::uuid, n % 700 = 0 FROM generate_series(1, 4000) n;
CREATE TABLE lease (job_no int PRIMARY KEY, worker_key uuid NOT NULL, taken_at timestamptz NOT NULL DEFAULT now());
INSERT INTO lease (job_no, worker_key) SELECT n, md5('w' || (1 + n % 4000))::uuid FROM generate_series(1, 5000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
