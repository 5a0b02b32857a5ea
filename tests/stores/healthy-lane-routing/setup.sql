-- Every dispatch runs sequential scans with lower(), LIKE, NOT IN and ORDER BY random() in a view, but the tables are one page each and stay so.
CREATE TABLE lane (lane_no int PRIMARY KEY, title text NOT NULL, pattern text NOT NULL);
CREATE TABLE paused_lane (lane_no int NOT NULL);
CREATE TABLE parcel (parcel_no int PRIMARY KEY, handler text NOT NULL, lane_no int, routed_at timestamptz) WITH (fillfactor = 70);
INSERT INTO lane SELECT n, 'lane ' || n, '%.kind' || n % 6 FROM generate_series(1, 24) n;
INSERT INTO paused_lane VALUES (3), (10);
INSERT INTO parcel SELECT n, 'App.Kind' || n % 6, 6 + n % 6, now() FROM generate_series(1, 50000) n;
CREATE VIEW open_lane AS SELECT * FROM lane WHERE lane_no NOT IN (SELECT lane_no FROM paused_lane);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
