-- The archive counts every older visible flow only to learn whether there is a next page.
CREATE TABLE filed_flow (id bigserial PRIMARY KEY, realm_id int NOT NULL, title varchar(255) NOT NULL, filed_on timestamp(6) NOT NULL);
CREATE TABLE filed_flow_mark (flow_id bigint NOT NULL, mark varchar(64) NOT NULL, PRIMARY KEY (flow_id, mark));
INSERT INTO filed_flow (realm_id, title, filed_on) SELECT 1 + g % 3, 'flow-' || md5(g::text), timestamp '2024-01-01' + g * interval '1 minute' FROM generate_series(1, 75000) g;
INSERT INTO filed_flow_mark SELECT g, CASE WHEN g % 10 = 0 THEN 'hidden' ELSE 'cron' END FROM generate_series(1, 75000) g;
ALTER TABLE filed_flow_mark ADD FOREIGN KEY (flow_id) REFERENCES filed_flow;
CREATE INDEX ix_filed_flow_realm ON filed_flow (realm_id, id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
