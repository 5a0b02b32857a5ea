-- Each job looks up its machines by lower-cased name, which the index on the name cannot serve.
CREATE TABLE fleet_machine (id serial PRIMARY KEY, hostname varchar(512) NOT NULL, roster_id int NOT NULL, active boolean NOT NULL, last_play_id bigint, UNIQUE (hostname, roster_id));
INSERT INTO fleet_machine (hostname, roster_id, active)
SELECT CASE WHEN g % 3 = 0 THEN 'NODE-' ELSE 'node-' END || g % 30000 || '.example.test', 1 + g / 500, g % 19 <> 0 FROM generate_series(1, 60000) g;
CREATE INDEX fleet_machine_roster_id ON fleet_machine (roster_id);
CREATE TABLE fleet_play (id bigserial PRIMARY KEY, result varchar(20) NOT NULL, created timestamptz NOT NULL);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
