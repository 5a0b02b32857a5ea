-- An exporter asks for one kind of event in a five-minute window, and the only index narrows by kind but not by time.
CREATE TABLE journal (id bigserial PRIMARY KEY, launch_key varchar(64) NOT NULL, kind varchar(40), logged_at timestamp NOT NULL, detail text NOT NULL);
INSERT INTO journal (launch_key, kind, logged_at, detail)
SELECT 'launch-' || g / 40, (ARRAY['OP_BEGAN','OP_ENDED','OUTPUT','ENGINE',NULL,NULL,NULL])[1 + g % 7], timestamp '2024-03-01' + g * interval '2 seconds', repeat(md5(g::text), 4) FROM generate_series(1, 110000) g;
CREATE INDEX ix_journal_kind ON journal (kind, id);
CREATE INDEX ix_journal_launch ON journal (launch_key);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
