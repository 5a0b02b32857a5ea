\set runner random(1, 48)
SELECT runner_no, pool FROM identify_runner(:runner::text || '.' || md5(:runner::text));
UPDATE runner_contact SET seen_at = now() WHERE runner_no = :runner;
