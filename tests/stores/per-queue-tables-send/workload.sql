\set queue random(1, 12)
\set payload random(1, 1000000)
SELECT mq.send('queue_' || :queue::int, :payload::bigint);
