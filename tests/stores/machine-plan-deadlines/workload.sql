\set machine random(1, 20)
SELECT place, due_at, must_finish_by FROM machine_plan WHERE machine_no = :machine ORDER BY place;
UPDATE machine SET planned_at = now() WHERE machine_no = :machine;
