\set who random(1, 30)
\set job random(1, 29980)
\set dice random(1, 25)
\if :dice = 1
SELECT password_hash = crypt('phrase-' || :who::int, password_hash) AS accepted FROM operator WHERE login = 'operator-' || :who::int;
UPDATE operator SET last_seen = now() WHERE login = 'operator-' || :who::int;
\endif
SELECT job_no, phase, title FROM job WHERE job_no >= :job ORDER BY job_no LIMIT 20;
