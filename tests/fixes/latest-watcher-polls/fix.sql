CREATE INDEX ix_watcher_polls_legacy ON watcher_polls (legacy_key, polled_at) WHERE watcher_key IS NULL;
