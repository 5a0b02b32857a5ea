CREATE STATISTICS pod_request_bundle_stats ON owner_id, pool_id, bundle_id FROM pod_request;
ANALYZE pod_request;
