\set inbox random(0, 39)
INSERT INTO envelope (recipient, expires_at) VALUES ('inbox-' || :inbox::int, now() + interval '5 milliseconds');
SELECT min(expires_at) FROM envelope;
DELETE FROM envelope WHERE expires_at < clock_timestamp();
