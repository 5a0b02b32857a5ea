-- Joined-table inheritance outer-joins all 36 subclass tables, so each job probes 36 indexes although its kind names the only one that holds it.
CREATE TABLE job (job_id int PRIMARY KEY, kind int NOT NULL, owner text NOT NULL, fetched_at timestamptz) WITH (fillfactor = 85);
INSERT INTO job SELECT n, 1 + n % 36, 'team-' || n % 50 FROM generate_series(1, 72000) n;
DO $$ BEGIN
  FOR k IN 1..36 LOOP
    EXECUTE format('CREATE TABLE job_kind_%s AS SELECT job_id, md5(job_id::text) || repeat(''-'', 60) AS settings FROM generate_series(%s, 72000, 36) job_id', k, CASE k WHEN 1 THEN 36 ELSE k - 1 END);
    EXECUTE format('ALTER TABLE job_kind_%s ADD PRIMARY KEY (job_id)', k);
  END LOOP;
  EXECUTE (SELECT 'CREATE VIEW any_job AS SELECT j.job_id, j.kind, j.owner, coalesce(' || string_agg(format('k%s.settings', k), ', ' ORDER BY k) || ') AS settings FROM job j '
                  || string_agg(format('LEFT JOIN job_kind_%1$s k%1$s ON k%1$s.job_id = j.job_id', k), ' ' ORDER BY k) FROM generate_series(1, 36) k);
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
