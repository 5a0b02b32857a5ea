\set c random(1, 90000)
\set pct random(1, 99)
SELECT handler, phase FROM chore WHERE chore_no = :c;
UPDATE chore SET percent_done = :pct, seen_at = now() WHERE chore_no = :c::numeric;
