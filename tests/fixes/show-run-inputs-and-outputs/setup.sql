-- The few input and output notes of a job are picked from its many other notes with ILIKE, which the index on the kind cannot serve.
CREATE TABLE lineage_job (id serial PRIMARY KEY, name varchar(200) NOT NULL UNIQUE, seen timestamptz NOT NULL);
CREATE TABLE lineage_note (id bigserial PRIMARY KEY, job_id integer NOT NULL, kind varchar(32) NOT NULL, dataset varchar(200) NOT NULL, body jsonb NOT NULL, noted timestamptz NOT NULL);
INSERT INTO lineage_job (name, seen) SELECT 'etl.load_' || g, '2024-01-01' FROM generate_series(1, 7) g;
INSERT INTO lineage_note (job_id, kind, dataset, body, noted)
SELECT 1 + g % 7, CASE WHEN g % 300 = 0 THEN (ARRAY['READS', 'reads', 'Writes', 'WRITES'])[1 + g / 300 % 4] ELSE (ARRAY['SCHEMA', 'QUALITY', 'VOLUME'])[1 + g % 3] END, 'warehouse.t' || g % 11, jsonb_build_object('rows', g), timestamptz '2024-01-01 00:00+00' + g * interval '30 seconds' FROM generate_series(1, 100000) g;
ALTER TABLE lineage_note ADD FOREIGN KEY (job_id) REFERENCES lineage_job;
CREATE INDEX lineage_note_job_id_kind_index ON lineage_note (job_id, kind);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
