\set j random(1, 120)
UPDATE job SET state = CASE state WHEN 'ready' THEN 'snoozed' ELSE 'ready' END, changed_at = now() WHERE id = :j;
SELECT state FROM job WHERE id = :j;
