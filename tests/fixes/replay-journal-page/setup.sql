-- The page cursor is spelled as an OR of two comparisons, so each page filters every earlier entry of the journal instead of seeking.
CREATE TABLE journal_entries (
  journal_id integer NOT NULL, batch_no bigint NOT NULL, write_no bigint NOT NULL, codec text NOT NULL, blob bytea NOT NULL,
  PRIMARY KEY (journal_id, batch_no, write_no));
INSERT INTO journal_entries
SELECT 1 + g / 60000, g % 60000 / 3, g % 3, 'proto', decode(md5(g::text), 'hex') FROM generate_series(0, 119999) g;
CREATE TABLE journal_heads (journal_id integer PRIMARY KEY, next_batch bigint NOT NULL);
INSERT INTO journal_heads VALUES (1, 20000), (2, 20000);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
