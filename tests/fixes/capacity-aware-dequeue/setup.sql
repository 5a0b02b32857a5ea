-- The dequeue joins the whole backlog to the handlers that have room before it takes the best job, so it reads past the backlog of full handlers.
CREATE TABLE relay_handler (id integer PRIMARY KEY, dotted_path varchar(200) NOT NULL, in_flight integer NOT NULL, ceiling integer NOT NULL);
CREATE TABLE relay_message (id bigserial PRIMARY KEY, handler_id integer NOT NULL, importance integer NOT NULL, situation varchar(12) NOT NULL, blob text);
INSERT INTO relay_handler SELECT g, 'app.tasks.t' || g, CASE WHEN g <= 3 THEN 1 ELSE 0 END, 1 FROM generate_series(1, 16) g;
INSERT INTO relay_message (handler_id, importance, situation, blob)
SELECT CASE WHEN g <= 30000 THEN 1 + g % 3 ELSE 4 + g % 13 END, CASE WHEN g <= 30000 THEN 5 + g % 2 ELSE g % 3 END, 'lined_up', md5(g::text) FROM generate_series(1, 31300) g;
ALTER TABLE relay_message ADD FOREIGN KEY (handler_id) REFERENCES relay_handler DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX relay_message_order ON relay_message (importance DESC, id) WHERE situation = 'lined_up';
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
