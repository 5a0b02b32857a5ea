-- A rare report groups a whole table twice and keeps ten rows, but any step could be the flakiest, so the ranking needs every result.
CREATE TABLE step_result (step_id int NOT NULL, build_slot int NOT NULL, try_no int NOT NULL, passed boolean NOT NULL, seconds int NOT NULL, PRIMARY KEY (step_id, build_slot, try_no)) WITH (fillfactor = 85);
INSERT INTO step_result SELECT s, b, t, abs(hashint4(s * 1000 + b * 10 + t)) % 100 >= s % 23, 5 + (s * b) % 300 FROM generate_series(1, 300) s, generate_series(1, 20) b, generate_series(1, 3) t ORDER BY 1, 2, 3;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
