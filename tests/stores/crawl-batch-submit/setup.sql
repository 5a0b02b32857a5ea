-- A submit function written for huge imports ends with ANALYZE, so each batch of five requests samples 30,000 rows of the queue again.
CREATE TABLE fetch_request (request_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, site_id int NOT NULL, path text NOT NULL, depth int NOT NULL, queued_at timestamptz NOT NULL DEFAULT now());
INSERT INTO fetch_request (site_id, path, depth) SELECT n % 500, '/page/' || md5(n::text), n % 6 FROM generate_series(1, 50000) n;
CREATE FUNCTION submit_batch(site int, paths text[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE last_id bigint;
BEGIN
  WITH added AS (INSERT INTO fetch_request (site_id, path, depth) SELECT site, p, 1 FROM unnest(paths) p RETURNING request_id)
  SELECT max(request_id) INTO last_id FROM added;
  ANALYZE fetch_request;
  RETURN last_id;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
