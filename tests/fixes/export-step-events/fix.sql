CREATE INDEX ix_journal_kind_logged_at ON journal (kind, logged_at);
