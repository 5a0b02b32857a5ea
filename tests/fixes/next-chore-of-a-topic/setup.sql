-- The claim filters by a range of an enum and sorts by rank and age, while the only index is on the topic, so all of a topic's history is read and its backlog sorted.
CREATE SCHEMA chores;
CREATE TYPE chores.phase AS ENUM ('new', 'again', 'taken', 'done', 'dead');
CREATE TABLE chores.chore (id bigserial PRIMARY KEY, topic text NOT NULL, rank integer NOT NULL DEFAULT 0, phase chores.phase NOT NULL DEFAULT 'new', "notBefore" timestamptz NOT NULL DEFAULT now(), "addedAt" timestamptz NOT NULL DEFAULT now(), "takenAt" timestamptz, body jsonb);
INSERT INTO chores.chore (topic, rank, phase, "notBefore", "addedAt", body)
SELECT CASE WHEN g % 3 = 0 THEN 'webhook' WHEN g % 30 = 1 THEN 'digest' ELSE 'thumbnail' END, g % 7 / 5, (CASE WHEN g <= 75000 THEN 'done' WHEN g % 19 = 0 THEN 'again' ELSE 'new' END)::chores.phase, timestamptz '2024-01-01 00:00+00' + g * interval '1 second', timestamptz '2024-01-01 00:00+00' + g * interval '1 second', jsonb_build_object('asset', g) FROM generate_series(1, 90000) g;
CREATE INDEX chore_topic ON chores.chore (topic text_pattern_ops);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
