-- A function spends hundreds of buffers to return one number, but renews each of 80 separately expiring leases once.
CREATE TABLE leases(id int PRIMARY KEY,worker int,until timestamptz);
INSERT INTO leases SELECT g,(g-1)/80+1,now() FROM generate_series(1,8000) g;
CREATE INDEX ON leases(worker); ALTER TABLE leases SET (fillfactor=60); CLUSTER leases USING leases_pkey;
CREATE FUNCTION renew(w int) RETURNS bigint LANGUAGE sql AS $$ WITH u AS (UPDATE leases SET until=now()+(30+id%60)*interval '1 second' WHERE worker=w RETURNING 1) SELECT count(*) FROM u $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
