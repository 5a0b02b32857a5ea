CREATE INDEX idx_submissions_search ON submissions USING gin ((caption || ' ' || fleet || ' ' || container) gin_trgm_ops);
