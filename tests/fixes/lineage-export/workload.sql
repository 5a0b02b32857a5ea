\set lo random(300000, 359000)
\set hi :lo + 300
\set launch random(3000, 3100)
INSERT INTO journal (launch_key, entry_kind, noted, detail) VALUES ('launch-' || :launch, 'OP_BEGAN', LOCALTIMESTAMP, 'began'), ('launch-' || :launch, 'OP_ENDED', LOCALTIMESTAMP, 'ended') RETURNING journal.id;
SELECT CAST('2024-04-01' AS TIMESTAMP) + make_interval(secs => :lo) AS since, CAST('2024-04-01' AS TIMESTAMP) + make_interval(secs => :hi) AS until \gset
SELECT journal.id AS journal_id, journal.detail AS journal_detail
FROM journal
WHERE journal.entry_kind = 'OP_BEGAN' AND journal.noted > :since::TIMESTAMP WITHOUT TIME ZONE AND journal.noted < :until::TIMESTAMP WITHOUT TIME ZONE ORDER BY journal.id ASC;
