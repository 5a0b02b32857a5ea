-- The default random_page_cost makes the poll read a whole cached table to join a few hundred pending rows that the primary key would find.
CREATE TABLE envelopes (id serial PRIMARY KEY, channel smallint NOT NULL, bytes integer NOT NULL, "createdAt" timestamptz NOT NULL);
CREATE TABLE pending_handoffs (id serial PRIMARY KEY, "envelopeId" integer NOT NULL REFERENCES envelopes, tries integer NOT NULL DEFAULT 0);
INSERT INTO envelopes (channel, bytes, "createdAt") SELECT g % 7, 200 + g % 4000, timestamptz '2024-01-01 00:00+00' + g * interval '1 second' FROM generate_series(1, 148000) g;
INSERT INTO pending_handoffs ("envelopeId") SELECT 147200 + g FROM generate_series(1, 800) g;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
