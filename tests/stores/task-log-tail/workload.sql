\set k random(1,8)
SELECT * FROM task_log(:k) ORDER BY line_no DESC LIMIT 20;
