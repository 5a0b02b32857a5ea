\set a random(0, 149999)
INSERT INTO inbox(event_id) SELECT 1 + (:a::bigint + g * 3571) % 150000 FROM generate_series(1, 40) g ON CONFLICT DO NOTHING RETURNING event_id;
