-- A trigger measures the database directory, file by file, for every job enqueued.
CREATE TABLE jobs(id bigserial PRIMARY KEY,arg int);
CREATE TABLE disk_sample AS SELECT pg_database_size(current_database()) bytes; -- the monitor refreshes this
CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
IF pg_database_size(current_database())>1e11 THEN RAISE 'store is full'; END IF; RETURN NEW; END $$;
CREATE TRIGGER guard BEFORE INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION guard();
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
