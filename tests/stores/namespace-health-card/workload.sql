\set ns random(0, 499)
\set shard random(0, 5999)
UPDATE consumer SET seen_at = now(), polls = polls + 1 WHERE shard_id = :shard;
SELECT q AS queue_id, sum(m.ready) AS ready, sum(m.leased) AS leased, sum(m.dead) AS dead, min(m.oldest) AS oldest
  FROM queues_of(:ns) q, shards_of(q) s,
       LATERAL (SELECT count(*) FILTER (WHERE state = 'ready') AS ready, count(*) FILTER (WHERE state = 'leased') AS leased,
                       count(*) FILTER (WHERE state = 'dead') AS dead, min(sent_at) AS oldest FROM message WHERE shard_id = s) m
 GROUP BY q ORDER BY q;
