-- Workers read 4 kB slices of 6 MB input files that are stored compressed, so each slice fetches and decompresses everything before it.
CREATE TABLE input_file (file_no int PRIMARY KEY, content bytea NOT NULL);
INSERT INTO input_file
SELECT f, convert_to((SELECT string_agg(lpad((f * 100000 + n)::text, 9, '0') || ',customer-account,EUR,settled,standard-delivery,' || lpad((n * 7919 % 100003)::text, 6, '0') || E'\n', '') FROM generate_series(1, 98304) n), 'UTF8')
  FROM generate_series(1, 4) f;
CREATE TABLE reader (reader_no int PRIMARY KEY, splits_read bigint NOT NULL DEFAULT 0);
INSERT INTO reader SELECT generate_series(1, 24);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
