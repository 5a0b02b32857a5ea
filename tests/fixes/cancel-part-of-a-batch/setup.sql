-- Every batch belongs to one tenant, but the planner takes the two as independent and reads a whole batch to find sixteen ids.
CREATE TABLE submissions (id bigserial PRIMARY KEY, tenant_no int NOT NULL, batch_no int NOT NULL, stop_asked boolean NOT NULL DEFAULT false, ended boolean NOT NULL DEFAULT false, spec text NOT NULL) WITH (fillfactor = 85);
INSERT INTO submissions (tenant_no, batch_no, ended, spec) SELECT g % 100, 5000 + g % 100, g % 23 = 0, repeat(md5(g::text), 3) FROM generate_series(1, 150000) g;
CREATE INDEX submissions_tenant_batch ON submissions (tenant_no, batch_no);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
