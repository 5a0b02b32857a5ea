-- The GIN index keeps keys and values apart, so a search for one direction of a route fetches and rechecks thousands of jobs going the other way.
CREATE TABLE transfer(id bigint PRIMARY KEY, args jsonb NOT NULL, note text NOT NULL);
INSERT INTO transfer SELECT g,CASE WHEN g%1001=0 THEN jsonb_build_object('from','vault-'||g%6,'to','site-'||g%6) ELSE jsonb_build_object('from','site-'||g%6,'to','vault-'||g%6) END,md5(g::text) FROM generate_series(1,60000) g;
CREATE INDEX transfer_args ON transfer USING gin(args);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
