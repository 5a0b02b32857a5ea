CREATE STATISTICS submissions_tenant_batch_stats ON tenant_no, batch_no FROM submissions;
ANALYZE submissions;
