-- A statement trigger pairs old and new rows with IS NOT DISTINCT FROM, which cannot be hashed, so 1,000 rows make a million comparisons.
CREATE TABLE sensors(id int PRIMARY KEY,batch int,pokes int,state text);
INSERT INTO sensors SELECT g,(g-1)/1000+1,0,'waiting' FROM generate_series(1,10000) g;
CREATE INDEX ON sensors(batch);
CREATE TABLE changes(sensor int,state text);
CREATE FUNCTION note_changes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
INSERT INTO changes SELECT n.id,n.state FROM n JOIN o ON n.id IS NOT DISTINCT FROM o.id WHERE n.state<>o.state; RETURN NULL; END $$;
CREATE TRIGGER note_changes AFTER UPDATE ON sensors REFERENCING OLD TABLE o NEW TABLE n FOR EACH STATEMENT EXECUTE FUNCTION note_changes();
SELECT pg_stat_force_next_flush(); VACUUM ANALYZE;
