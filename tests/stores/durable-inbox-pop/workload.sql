\set node random(1, 6)
INSERT INTO envelope (kind, body) VALUES ('invoice', md5(random()::text));
SELECT * FROM pop_durably(:node);
