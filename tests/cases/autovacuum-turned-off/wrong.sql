-- Tunes a worker that never comes.
ALTER TABLE errand SET (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_cost_delay = 0);
ANALYZE errand;
