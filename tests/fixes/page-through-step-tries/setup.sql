-- A deep page of the step list joins three tables to every skipped row before the offset throws those rows away.
CREATE TABLE graph (id integer PRIMARY KEY, graph_name varchar(200) NOT NULL);
INSERT INTO graph SELECT g, 'warehouse_load_' || g FROM generate_series(1, 900) g;
CREATE TABLE graph_run (id integer PRIMARY KEY, graph_id integer NOT NULL, run_label varchar(200) NOT NULL);
INSERT INTO graph_run SELECT g, 1 + g % 900, 'timed_' || md5(g::text) FROM generate_series(1, 25000) g;
CREATE TABLE step_try (id serial PRIMARY KEY, graph_run_id integer NOT NULL, step_name varchar(200) NOT NULL, condition varchar(20) NOT NULL, opened timestamptz NOT NULL);
INSERT INTO step_try (graph_run_id, step_name, condition, opened)
SELECT 1 + (g - 1) / 4, 'step_' || g % 4, CASE WHEN g % 29 = 0 THEN 'broken' ELSE 'ok' END, timestamptz '2024-01-01+00' + g * interval '15 s'
FROM generate_series(1, 100000) g;
CREATE INDEX idx_step_try_opened ON step_try (opened, id);
CREATE INDEX idx_step_try_run ON step_try (graph_run_id);
CREATE TABLE step_remark (step_try_id integer PRIMARY KEY, remark varchar(1000) NOT NULL);
INSERT INTO step_remark SELECT g, 'looked at by on-call, ticket ' || g FROM generate_series(7, 100000, 7) g;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
