-- A rare roll-up runs a window over the whole event table for a few rows, but every event is one transition that the matrix must count and time.
CREATE TABLE job_event(job_id int, seq int, state text NOT NULL, took_ms int NOT NULL, PRIMARY KEY(job_id,seq)) WITH (fillfactor=85);
INSERT INTO job_event SELECT j,s,(ARRAY['queued','running','waiting','failed','done'])[1+abs(hashint4(j*7+s)%5)],j*s%900 FROM generate_series(1,3000) j, generate_series(1,5) s ORDER BY j,s;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
