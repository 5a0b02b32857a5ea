-- The bulk enqueue function subscripts a json (not jsonb) array in a loop, so the whole request is parsed again for every field of every job.
CREATE TABLE outbox (
  job_no bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  handler text NOT NULL, lane text NOT NULL, rank int NOT NULL, max_tries int NOT NULL, args json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE TABLE campaign (campaign_no int PRIMARY KEY, specs json NOT NULL);
INSERT INTO campaign
SELECT c, json_agg(json_build_object('handler', 'SendMail', 'lane', 'mail', 'rank', n % 5, 'max_tries', 10,
         'args', json_build_object('to', 'user' || c * 100 + n || '@example.test', 'template', 'weekly', 'lists', json_build_array(1, 2, 3))))
  FROM generate_series(1, 100) c, generate_series(1, 80) n GROUP BY c;
CREATE FUNCTION enqueue_many(specs json) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 0 .. json_array_length(specs) - 1 LOOP
    RETURN QUERY INSERT INTO outbox (handler, lane, rank, max_tries, args)
    VALUES (specs -> i ->> 'handler', specs -> i ->> 'lane', (specs -> i ->> 'rank')::int, (specs -> i ->> 'max_tries')::int, specs -> i -> 'args')
    RETURNING job_no;
  END LOOP;
END $$;
INSERT INTO outbox (handler, lane, rank, max_tries, args) SELECT 'SendMail', 'later', 0, 10, '{}' FROM generate_series(1, 20000);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
