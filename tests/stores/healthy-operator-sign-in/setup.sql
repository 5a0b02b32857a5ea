-- A one-row look-up takes milliseconds on three buffers and most of the time, but it checks one password once with bcrypt, which is slow on purpose.
CREATE EXTENSION IF NOT EXISTS pgcrypto;
CREATE TABLE operator (login text PRIMARY KEY, password_hash text NOT NULL, last_seen timestamptz) WITH (fillfactor = 70);
INSERT INTO operator SELECT 'operator-' || n, crypt('phrase-' || n, gen_salt('bf', 8)) FROM generate_series(1, 30) n;
INSERT INTO operator SELECT 'single-sign-on-' || n, '*' FROM generate_series(1, 3000) n;
CREATE TABLE job (job_no int PRIMARY KEY, phase text NOT NULL, title text NOT NULL);
INSERT INTO job SELECT n, CASE WHEN n % 9 = 0 THEN 'running' ELSE 'waiting' END, 'export ' || n FROM generate_series(1, 30000) n;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
