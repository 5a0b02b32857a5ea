-- Listing the few queue names with DISTINCT reads every waiting job.
CREATE TABLE pending_deliveries (id bigserial PRIMARY KEY, mailbox varchar NOT NULL, weight integer NOT NULL DEFAULT 0, created_at timestamp(6) NOT NULL);
INSERT INTO pending_deliveries (mailbox, weight, created_at) SELECT CASE WHEN g % 3 = 0 THEN 'tenant_' || g % 13 ELSE 'default' END, g % 5, timestamp '2024-06-01' + g * interval '1 second' FROM generate_series(1, 130000) g;
CREATE INDEX index_pending_deliveries_on_mailbox ON pending_deliveries (mailbox, weight, id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
