-- Owner, queue and set go together but are estimated as independent, so cancelling a few jobs by id reads their whole set.
CREATE TABLE pod_request (request_id bigserial PRIMARY KEY, owner_id integer NOT NULL, pool_id integer NOT NULL, bundle_id integer NOT NULL, halt_wanted boolean NOT NULL DEFAULT false, over boolean NOT NULL DEFAULT false, spec text NOT NULL);
INSERT INTO pod_request (owner_id, pool_id, bundle_id, spec) SELECT g % 35, 100 + g % 35, 500 + g % 35, md5(g::text) || '/cpu=2' FROM generate_series(1, 140000) g;
CREATE INDEX pod_request_bundle ON pod_request (owner_id, pool_id, bundle_id);
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
