\set n 5
SET standard_conforming_strings = off;
CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT :n; END;
DO $$ BEGIN EXECUTE 'ALTER SYSTEM SET a = 1'; END $$;
SELECT :'word', :"word", E'a\'b';
COPY t (a, b) FROM stdin;
1	x
\.
