-- The billing pass looks for ended, uncharged bookings through a state index that matches nearly all history.
CREATE TYPE booking_stage AS ENUM ('waiting', 'running', 'ended', 'crashed');
CREATE TABLE bookings (id bigserial PRIMARY KEY, team text NOT NULL, stage booking_stage NOT NULL, charged char(1) NOT NULL DEFAULT 'N', began_epoch bigint NOT NULL, ended_epoch bigint NOT NULL DEFAULT 0, command text NOT NULL);
CREATE TABLE booked_hosts (booking_id bigint NOT NULL, host_no integer NOT NULL, cores integer NOT NULL, PRIMARY KEY (booking_id, host_no));
CREATE TABLE team_ledger (team text PRIMARY KEY, core_seconds bigint NOT NULL);
INSERT INTO bookings (team, stage, charged, began_epoch, ended_epoch, command)
SELECT 'team' || g % 30, (CASE WHEN g > 69400 THEN 'waiting' WHEN g % 11 = 0 THEN 'crashed' ELSE 'ended' END)::booking_stage, CASE WHEN g > 69400 OR g % 15000 = 0 THEN 'N' ELSE 'Y' END, 1700000000 + g * 60, CASE WHEN g > 69400 OR g % 15000 = 0 THEN 0 ELSE 1700000000 + g * 60 + g % 7200 END, './simulate --case ' || md5(g::text) FROM generate_series(1, 70000) g;
INSERT INTO booked_hosts SELECT g, g % 128, 4 * (1 + g % 8) FROM generate_series(1, 69400) g;
INSERT INTO team_ledger SELECT 'team' || g, 0 FROM generate_series(0, 29) g;
CREATE INDEX bookings_stage ON bookings (stage);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
