-- Runs that carry two labels are found by grouping all rows with either label, and one label is on nearly every run.
CREATE TABLE ops_sortie (id bigserial PRIMARY KEY, state varchar(16) NOT NULL, created timestamptz NOT NULL);
CREATE TABLE ops_sortielabel (id bigserial PRIMARY KEY, sortie_id bigint NOT NULL, name varchar(64) NOT NULL, text varchar(200) NOT NULL);
INSERT INTO ops_sortie (state, created) SELECT CASE WHEN g % 19 = 0 THEN 'failed' ELSE 'done' END, timestamptz '2024-01-01 00:00+00' + g * interval '2 minutes' FROM generate_series(1, 24000) g;
INSERT INTO ops_sortielabel (sortie_id, name, text)
SELECT g, v.n, v.t FROM generate_series(1, 24000) g, LATERAL (VALUES ('timetable', 'tt-' || g % 601), ('codebase', CASE WHEN g % 10 = 0 THEN 'sandbox' ELSE 'analytics' END), ('owner', 'team-' || g % 9)) v(n, t);
ALTER TABLE ops_sortielabel ADD UNIQUE (sortie_id, name), ADD FOREIGN KEY (sortie_id) REFERENCES ops_sortie DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX ops_sortielabel_name_text_idx ON ops_sortielabel (name, text);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
