-- An exporter reads one kind of event in a short time window, but the time is not indexed, so it reads all events of that kind.
CREATE TABLE journal (id bigserial PRIMARY KEY, launch_key varchar(40) NOT NULL, entry_kind text, noted timestamp NOT NULL, detail text NOT NULL);
INSERT INTO journal (launch_key, entry_kind, noted, detail)
SELECT 'launch-' || g / 40, (ARRAY['OP_BEGAN','OP_ENDED','OUTPUT',NULL])[1 + g % 4], timestamp '2024-04-01' + g * interval '3 seconds', repeat(md5(g::text), 3) FROM generate_series(1, 120000) g;
CREATE INDEX ix_journal_kind ON journal (entry_kind, id);
CREATE INDEX ix_journal_launch ON journal (launch_key);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
