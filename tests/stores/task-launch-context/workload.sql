\set task random(1, 30000)
SELECT * FROM launch_context(:task);
UPDATE task_launch SET launches = launches + 1 WHERE task_no = :task;
