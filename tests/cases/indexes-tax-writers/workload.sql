\set account random(0, 299)
\set base random(1, 1000000)
INSERT INTO usage_record (account_id, first_node, exit_status, cpu_seconds, peak_kb, work_dir)
SELECT n % 300, 'cn' || n % 900, n % 11 / 10, n * 37 % 86400, n * 101 % 4000000, '/scratch/' || md5(n::text)
  FROM generate_series(1, 10) k, LATERAL (SELECT :base + k) t (n);
SELECT record_id, cpu_seconds FROM usage_record WHERE account_id = :account ORDER BY ended_at DESC LIMIT 5;
