\set busy random(1, 23)
\set quiet random(100, 1599)
INSERT INTO watcher_polls (watcher_key, legacy_key, verdict, polled_at) VALUES (md5('w' || :busy), md5('old' || :busy), 'OPEN', LOCALTIMESTAMP) RETURNING watcher_polls.id \gset
UPDATE watcher_polls SET verdict='IDLE', detail='{"cursor": 0}' WHERE watcher_polls.id = :id;
SELECT md5('w' || :quiet) AS key_1, md5('old' || :quiet) AS key_2 \gset
SELECT watcher_polls.id AS watcher_polls_id, watcher_polls.verdict AS watcher_polls_verdict, watcher_polls.detail AS watcher_polls_detail
FROM watcher_polls
WHERE watcher_polls.watcher_key = :key_1 OR watcher_polls.watcher_key IS NULL AND watcher_polls.legacy_key = :key_2 ORDER BY watcher_polls.polled_at DESC
 LIMIT 10;
