\set s random(0, 219000)
\set l random(3000, 3100)
INSERT INTO journal (launch_key, kind, logged_at, detail) VALUES ('launch-' || CAST(:l AS INTEGER), 'OP_BEGAN', LOCALTIMESTAMP, 'began') RETURNING journal.id;
INSERT INTO journal (launch_key, kind, logged_at, detail) VALUES ('launch-' || CAST(:l AS INTEGER), NULL, LOCALTIMESTAMP, 'a line of output') RETURNING journal.id;
SELECT journal.id AS journal_id, journal.detail AS journal_detail
FROM journal
WHERE journal.kind = 'OP_BEGAN' AND journal.logged_at > '2024-03-01'::timestamp + make_interval(secs => :s) AND journal.logged_at < '2024-03-01'::timestamp + make_interval(secs => :s + 300) ORDER BY journal.id ASC;
