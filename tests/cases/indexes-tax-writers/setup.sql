-- Expected: unused-index|redundant-index
-- In the manner of Slurm's accounting: records arrive in batches, and each past report left an index.
CREATE TABLE usage_record (
  record_id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  account_id  int NOT NULL,
  ended_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  first_node  text NOT NULL,
  exit_status int NOT NULL,
  cpu_seconds int NOT NULL,
  peak_kb     int NOT NULL,
  work_dir    text NOT NULL
);
INSERT INTO usage_record (account_id, ended_at, first_node, exit_status, cpu_seconds, peak_kb, work_dir)
SELECT n % 300, timestamptz '2024-01-01' + n * interval '1 minute', 'cn' || n % 900, n % 11 / 10,
       n * 37 % 86400, n * 101 % 4000000, '/scratch/' || md5(n::text)
  FROM generate_series(1, 50000) n;
CREATE INDEX usage_account_ended ON usage_record (account_id, ended_at);
CREATE INDEX usage_account ON usage_record (account_id);
CREATE INDEX usage_node ON usage_record (first_node);
CREATE INDEX usage_exit ON usage_record (exit_status);
CREATE INDEX usage_cpu ON usage_record (cpu_seconds);
CREATE INDEX usage_peak ON usage_record (peak_kb);
CREATE INDEX usage_dir ON usage_record (work_dir);
SELECT pg_stat_force_next_flush();  -- so the load is not counted as change since ANALYZE
VACUUM ANALYZE usage_record;
