CREATE INDEX ix_alarm_clock_due_weight ON alarm_clock (cluster_name, phase, rings_at_ms, weight DESC);
