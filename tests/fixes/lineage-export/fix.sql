CREATE INDEX ix_journal_kind_noted ON journal (entry_kind, noted);
