-- A domain rejects repeated capabilities with a back-reference pattern, which backtracks over every pair of them at each report.
CREATE DOMAIN capability_list AS text CONSTRAINT no_repeats CHECK (VALUE !~ '(^|,)([^,]+),(.*,)?\2(,|$)');
CREATE TABLE agent(id int PRIMARY KEY, capabilities capability_list, reported_at timestamptz NOT NULL DEFAULT now()) WITH (fillfactor=50);
INSERT INTO agent(id) SELECT generate_series(1,300);
CREATE TABLE image(id int PRIMARY KEY, tools text NOT NULL);
INSERT INTO image SELECT i,string_agg('tool-'||left(md5(i||'/'||g),8),',') FROM generate_series(1,10) i, generate_series(1,50) g GROUP BY i;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
