-- A view says whether a queue has any work by counting its whole backlog, through a perfect index, and comparing the count with zero.
CREATE TABLE queue (queue_no int PRIMARY KEY, title text NOT NULL, paused boolean NOT NULL DEFAULT false);
INSERT INTO queue (queue_no, title) SELECT n, 'queue-' || n FROM generate_series(1, 8) n;
CREATE TABLE message (queue_no int NOT NULL, message_no bigserial, body text NOT NULL DEFAULT repeat('m', 60), PRIMARY KEY (queue_no, message_no))
  WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
INSERT INTO message (queue_no) SELECT 1 + n % 8 FROM generate_series(1, 240000) n;
CREATE VIEW queue_demand AS
SELECT q.queue_no, q.title, NOT q.paused AND (SELECT count(*) FROM message m WHERE m.queue_no = q.queue_no) > 0 AS needs_worker FROM queue q;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
