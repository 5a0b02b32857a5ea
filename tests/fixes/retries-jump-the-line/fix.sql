CREATE INDEX idx_work_units_next ON work_units (topic, (phase = 'again') DESC, rank, due_at, id) WHERE phase IN ('fresh', 'again');
