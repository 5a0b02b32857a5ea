-- Polls are found by a new key OR a legacy key and only the new key is indexed, so a quiet watcher is found by walking back through everyone else's polls.
CREATE TABLE watcher_polls (id bigserial PRIMARY KEY, watcher_key varchar(64), legacy_key varchar(64) NOT NULL, verdict varchar(20) NOT NULL, polled_at timestamp NOT NULL, detail text);
INSERT INTO watcher_polls (watcher_key, legacy_key, verdict, polled_at, detail)
SELECT CASE WHEN g > 15000 THEN md5('w' || w) END, md5('old' || w), CASE WHEN g % 13 = 0 THEN 'FIRED' ELSE 'IDLE' END, timestamp '2024-01-01' + g * interval '20 seconds', '{"cursor": ' || g || ', "note": "nothing new under the watched prefix"}'
FROM (SELECT g, CASE WHEN g % 5 = 0 THEN 100 + (g / 5) % 1500 ELSE 1 + g % 23 END AS w FROM generate_series(1, 80000) g) s;
CREATE INDEX ix_watcher_polls_key_time ON watcher_polls (watcher_key, polled_at);
CREATE INDEX ix_watcher_polls_time ON watcher_polls (polled_at);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
