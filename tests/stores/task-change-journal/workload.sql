\set task random(1, 120)
UPDATE task SET items_done = items_done + 1 WHERE task_no = :task;
SELECT phase, items_done FROM task WHERE task_no = :task;
