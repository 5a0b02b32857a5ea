-- The first page carries count(*) OVER () only to learn whether a next page exists, so 20,000 jobs are read and spooled to show 25.
CREATE TABLE job(id bigint PRIMARY KEY, queue_id int NOT NULL, title text NOT NULL, attempts int NOT NULL DEFAULT 0) WITH (fillfactor=90);
INSERT INTO job SELECT g,1+(g-1)/20000,'deliver '||md5(g::text) FROM generate_series(1,60000) g;
CREATE INDEX ON job(queue_id,id);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
