CREATE INDEX work_item_due ON work_item (wake_at) WHERE step IN ('postponed', 'backoff');
