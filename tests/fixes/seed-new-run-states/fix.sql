ALTER TABLE run_transition ALTER COLUMN planned_run_id SET STATISTICS 1000;
ANALYZE run_transition;
