-- A set-returning PL/pgSQL function builds all 10,000 formatted lines of a log before the caller keeps the last twenty.
CREATE TABLE log_lines(task int,n int,msg text,PRIMARY KEY(task,n));
INSERT INTO log_lines SELECT g/10000+1,g%10000,md5(g::text) FROM generate_series(0,79999) g;
CREATE FUNCTION task_log(t int) RETURNS TABLE(line_no int,line text) STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT n,n::text||': '||msg FROM log_lines WHERE task=t; END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
