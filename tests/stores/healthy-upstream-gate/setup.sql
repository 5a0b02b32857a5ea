-- A check probes 60 rows to return one boolean, but every upstream task must be seen to be done.
CREATE TABLE tasks(id int PRIMARY KEY,done bool);
INSERT INTO tasks SELECT g,true FROM generate_series(1,60000) g;
CREATE TABLE gates(id int PRIMARY KEY,upstream int[]);
INSERT INTO gates SELECT g,ARRAY(SELECT (g*37+i*997)%60000+1 FROM generate_series(1,60) i) FROM generate_series(1,1000) g;

SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
