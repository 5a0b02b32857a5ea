\set attempt random(1, 1000)
SELECT line_no, rule_no, verdict FROM triaged_line WHERE attempt_no = :attempt ORDER BY line_no;
UPDATE attempt SET triaged_at = now() WHERE attempt_no = :attempt;
