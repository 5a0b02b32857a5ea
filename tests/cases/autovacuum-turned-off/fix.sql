ALTER TABLE errand RESET (autovacuum_enabled);
ALTER TABLE errand SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
VACUUM errand;
