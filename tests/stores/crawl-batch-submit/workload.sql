\set site random(0, 499)
\set request random(1, 50000)
SELECT site_id, path, depth FROM fetch_request WHERE request_id = :request;
SELECT submit_batch(:site, ARRAY(SELECT '/page/' || :request::int || '/' || n FROM generate_series(1, 5) n));
