-- A function joins one table to itself three times with no join condition and returns one number, but each of the 36 combinations is a job that it must write.
CREATE TABLE axis(name text, value text, PRIMARY KEY(name,value));
INSERT INTO axis VALUES ('os','linux'),('os','mac'),('os','windows'),('py','3.9'),('py','3.10'),('py','3.11'),('py','3.12'),('db','pg'),('db','maria'),('db','sqlite');
CREATE SEQUENCE build_no;
CREATE TABLE build_job(id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, build bigint NOT NULL, os text, py text, db text);
CREATE FUNCTION start_build() RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint:=nextval('build_no'); BEGIN
INSERT INTO build_job(build,os,py,db) SELECT n,a.value,b.value,c.value FROM axis a,axis b,axis c WHERE a.name='os' AND b.name='py' AND c.name='db'; RETURN n; END $$;
SELECT count(start_build()) FROM generate_series(1,500);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
