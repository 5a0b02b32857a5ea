-- A block of 10,000 task numbers is reserved by calling nextval 10,000 times under a lock.
CREATE TABLE dispatchers(id int PRIMARY KEY,block_end bigint);
INSERT INTO dispatchers SELECT g,0 FROM generate_series(1,50) g;
CREATE SEQUENCE task_no; SELECT nextval('task_no');
CREATE FUNCTION reserve(n int) RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(7);
RETURN (SELECT max(nextval('task_no')) FROM generate_series(1,n)); END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
