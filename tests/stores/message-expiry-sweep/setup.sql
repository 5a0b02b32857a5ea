-- The expiry sweep compares an indexed column with the volatile clock_timestamp(), which can be no index bound, so it reads every message to delete one.
CREATE TABLE envelope (envelope_no bigserial PRIMARY KEY, recipient text NOT NULL, expires_at timestamptz NOT NULL, body text NOT NULL DEFAULT repeat('m', 90));
INSERT INTO envelope (recipient, expires_at) SELECT 'inbox-' || n % 40, now() + interval '400 days' + n * interval '1 minute' FROM generate_series(1, 100000) n;
CREATE INDEX envelope_expiry ON envelope (expires_at);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
