-- A look-up has a leading wildcard, a regular expression and an OFFSET, but an index first narrows it to twelve rows.
CREATE TABLE jobs(id int PRIMARY KEY,ticket int,name text);
INSERT INTO jobs SELECT g,(g-1)/12+1,'step-'||g%12 FROM generate_series(1,60000) g;
CREATE INDEX ON jobs(ticket);
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
