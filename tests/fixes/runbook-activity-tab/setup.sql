-- The activity tab counts the nested calls of each launch in a subquery whose column has no index, so the call table is read once for each row shown.
CREATE TABLE launch (id bigserial PRIMARY KEY, version bigint NOT NULL DEFAULT 0, runbook_id integer NOT NULL, operator varchar(255), outcome varchar(32), begun timestamp NOT NULL, ended timestamp);
CREATE TABLE nested_call (id bigserial PRIMARY KEY, launch_id bigint NOT NULL, callee_id integer NOT NULL, node_name varchar(255), outcome varchar(32));
INSERT INTO launch (runbook_id, operator, outcome, begun, ended)
SELECT 1 + g % 200, 'op' || g % 17, CASE WHEN g % 23 = 0 THEN 'failed' ELSE 'ok' END, timestamp '2024-01-01' + g * interval '5 minutes', timestamp '2024-01-01' + (g + 1) * interval '5 minutes' FROM generate_series(1, 12000) g;
INSERT INTO nested_call (launch_id, callee_id, node_name, outcome)
SELECT 1 + g / 3, 201 + g % 31, 'node-' || g % 97, CASE WHEN g % 29 = 0 THEN 'failed' ELSE 'ok' END FROM generate_series(0, 35999) g;
ALTER TABLE nested_call ADD FOREIGN KEY (launch_id) REFERENCES launch;
CREATE INDEX launch_idx_1 ON launch (runbook_id, begun);
CREATE INDEX nested_call_idx_1 ON nested_call (callee_id, outcome);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
