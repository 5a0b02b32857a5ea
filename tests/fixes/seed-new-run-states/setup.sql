-- A few looping runs own most of the transitions, so the sample undercounts distinct runs and a check of one batch hashes the whole table.
CREATE TABLE planned_run (id bigserial PRIMARY KEY, plan_name varchar NOT NULL, due timestamptz NOT NULL);
INSERT INTO planned_run (plan_name, due)
SELECT 'plan-' || g % 150, timestamptz '2024-04-01+00' + g * interval '5 min' FROM generate_series(1, 12000) g;
CREATE TABLE run_transition (id bigserial PRIMARY KEY, planned_run_id bigint NOT NULL, label varchar NOT NULL, noted timestamptz NOT NULL);
INSERT INTO run_transition (planned_run_id, label, noted)
SELECT CASE WHEN g % 11 = 0 THEN 1 + (g / 11 * 7919) % 12000 ELSE 1 + g % 20 END,
       CASE WHEN g % 11 = 0 THEN 'Planned' ELSE 'Retrying' END, timestamptz '2024-04-01+00' + g * interval '25 s'
FROM generate_series(1, 132000) g;
CREATE INDEX ix_run_transition__planned_run_id ON run_transition (planned_run_id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
