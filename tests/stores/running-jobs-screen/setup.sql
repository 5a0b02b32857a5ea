-- A view asks pg_locks about each listed job in turn, so the whole lock table is copied 200 times for one page.
CREATE TABLE job(id int PRIMARY KEY, class text NOT NULL, progress int NOT NULL DEFAULT 0) WITH (fillfactor=80);
INSERT INTO job SELECT g,'Worker'||g%17 FROM generate_series(1,5000) g;
CREATE FUNCTION lock_holder(j int) RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT pid FROM pg_locks WHERE locktype='advisory' AND granted AND classid=77 AND objid=j::oid AND objsubid=2 AND database=(SELECT oid FROM pg_database WHERE datname=current_database()) LIMIT 1); END $$;
CREATE VIEW job_screen AS SELECT id,class,progress,lock_holder(id) AS holder FROM job;
CREATE FUNCTION adopt_jobs() RETURNS void LANGUAGE plpgsql AS $$ BEGIN IF current_setting('worker.adopted',true) IS DISTINCT FROM 'yes' THEN PERFORM pg_try_advisory_lock(77,g*25) FROM generate_series(1,200) g; PERFORM set_config('worker.adopted','yes',false); END IF; END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
