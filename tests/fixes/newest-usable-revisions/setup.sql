-- The scheduler sums up the usable revisions of a source, and visits one wide row for each because the index lacks the columns.
CREATE TABLE source_revision (id bigserial PRIMARY KEY, source_id int NOT NULL, track smallint NOT NULL, usable boolean NOT NULL, seen_seq bigint NOT NULL, manifest text NOT NULL);
INSERT INTO source_revision (source_id, track, usable, seen_seq, manifest)
SELECT 1 + g % 40, g % 3, g % 11 <> 0, g, repeat(md5(g::text), 9) FROM generate_series(1, 120000) g;
CREATE SEQUENCE seen_seq START 120001;
CREATE INDEX source_revision_source ON source_revision (source_id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
