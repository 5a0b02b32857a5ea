-- A needless GROUP BY defeats the max() shortcut, so a function reads all of a stream for its last position.
CREATE TABLE events(stream int,pos int,kind text,PRIMARY KEY(stream,pos));
INSERT INTO events SELECT g/20000+1,g%20000,'step' FROM generate_series(0,99999) g;
CREATE FUNCTION high_water(s int) RETURNS int LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT max(pos) FROM events WHERE stream=s GROUP BY stream); END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
