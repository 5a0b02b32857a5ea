-- A function subtracts the whole register of files from twenty names with EXCEPT, which cannot probe the primary key.
CREATE TABLE seen_file(path text PRIMARY KEY, seen_at timestamptz NOT NULL DEFAULT now());
INSERT INTO seen_file SELECT 'inbox/part-'||g FROM generate_series(1,60000) g WHERE g%10<>0;
CREATE TABLE sensor(id int PRIMARY KEY, poked_at timestamptz); INSERT INTO sensor VALUES (1,now());
CREATE OR REPLACE FUNCTION unseen_files(names text[]) RETURNS SETOF text LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN QUERY SELECT unnest(names) EXCEPT SELECT path FROM seen_file; END $$;
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
