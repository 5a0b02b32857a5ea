-- A rare report doubles a day's 8,000 leases into starts and ends and sweeps them with a window to return one row, but the exact peak needs every one of them.
CREATE TABLE lease (lease_no bigserial PRIMARY KEY, began_at timestamptz NOT NULL, ended_at timestamptz NOT NULL, cores int NOT NULL, billing_day date NOT NULL);
INSERT INTO lease (began_at, ended_at, cores, billing_day)
SELECT t, t + (30 + abs(hashint4(n)) % 600) * interval '1 second', 1 + n % 8, t::date
  FROM generate_series(0, 79999) n, LATERAL (SELECT current_date - 10 + n * interval '10.8 seconds' AS t) s;
CREATE INDEX lease_day ON lease (billing_day);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
