-- A runner is found by hashing its token with each row's own salt, so one check-in runs bcrypt for every runner in a one-page table.
CREATE EXTENSION IF NOT EXISTS pgcrypto;
CREATE TABLE runner (runner_no int PRIMARY KEY, pool text NOT NULL, token_hash text NOT NULL);
INSERT INTO runner SELECT n, 'pool-' || n % 4, crypt(n || '.' || md5(n::text), gen_salt('bf', 4)) FROM generate_series(1, 48) n;
CREATE TABLE runner_contact (runner_no int PRIMARY KEY REFERENCES runner, seen_at timestamptz NOT NULL DEFAULT now());
INSERT INTO runner_contact (runner_no) SELECT runner_no FROM runner;
CREATE FUNCTION identify_runner(token text) RETURNS TABLE (runner_no int, pool text) LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY SELECT r.runner_no, r.pool FROM runner r WHERE r.token_hash = crypt(token, r.token_hash);
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
