-- The sweep tests a few retired job classes with NOT IN, which reads every attempt first.
CREATE TABLE job_classes (id bigserial PRIMARY KEY, title varchar NOT NULL, retired boolean NOT NULL, last_seen_at timestamp(6));
INSERT INTO job_classes (title, retired) SELECT 'Job' || g, g % 20 = 0 FROM generate_series(1, 400) g;
CREATE TABLE job_attempts (id bigserial PRIMARY KEY, job_class_id bigint NOT NULL, took_ms int NOT NULL, created_at timestamp(6) NOT NULL);
INSERT INTO job_attempts (job_class_id, took_ms, created_at) SELECT 1 + g % 330, g % 900, timestamp '2024-01-01' + g * interval '5 seconds' FROM generate_series(1, 110000) g;
ALTER TABLE job_attempts ADD FOREIGN KEY (job_class_id) REFERENCES job_classes;
CREATE INDEX index_job_attempts_on_job_class_id ON job_attempts (job_class_id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
