-- A view takes a lateral top five of each queue over a large backlog, sorts them and keeps five, but there are four queues and it reads twenty index entries.
CREATE TABLE queue(id int PRIMARY KEY, name text NOT NULL, paused boolean NOT NULL DEFAULT false);
INSERT INTO queue SELECT g,'queue-'||g FROM generate_series(1,4) g;
CREATE TABLE job(id bigint PRIMARY KEY, queue_id int NOT NULL REFERENCES queue, priority int NOT NULL, task text NOT NULL);
INSERT INTO job SELECT g,1+g%4,g%101,'task-'||g FROM generate_series(1,60000) g;
CREATE INDEX ON job(queue_id,priority,id);
CREATE VIEW queue_heads AS SELECT q.name,j.* FROM queue q CROSS JOIN LATERAL (SELECT id,priority,task FROM job WHERE queue_id=q.id ORDER BY priority,id LIMIT 5) j WHERE NOT q.paused;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
