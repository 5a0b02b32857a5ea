-- Finding each pipeline's latest automatic run groups the whole run history and joins the result back.
CREATE TABLE pipeline (pipeline_key varchar(120) PRIMARY KEY, is_dormant boolean NOT NULL);
CREATE SEQUENCE slot_minute START 200000;
CREATE TABLE pipeline_cycle (id serial PRIMARY KEY, pipeline_key varchar(120) NOT NULL, slot timestamptz NOT NULL, started_by varchar(20) NOT NULL, verdict varchar(20) NOT NULL);
INSERT INTO pipeline SELECT 'etl_' || g, g % 10 = 0 FROM generate_series(1, 40) g;
INSERT INTO pipeline_cycle (pipeline_key, slot, started_by, verdict)
SELECT 'etl_' || 1 + g % 40, timestamptz '2023-01-01 UTC' + g * interval '1 minute', CASE WHEN g % 23 = 0 THEN 'person' WHEN g % 11 = 0 THEN 'catchup' ELSE 'clock' END, CASE WHEN g % 29 = 0 THEN 'bad' ELSE 'good' END FROM generate_series(1, 48000) g;
ALTER TABLE pipeline_cycle ADD UNIQUE (pipeline_key, slot), ADD FOREIGN KEY (pipeline_key) REFERENCES pipeline;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
