\set f random(1, 500)
UPDATE flow SET parsed_at = now() WHERE flow_no = :f;
SELECT f.flow_no, f.title, count(DISTINCT t.task_no) AS tasks, count(DISTINCT r.run_no) AS runs, count(DISTINCT l.label) AS labels
  FROM flow f
  LEFT JOIN flow_task t ON t.flow_no = f.flow_no
  LEFT JOIN flow_run r ON r.flow_no = f.flow_no
  LEFT JOIN flow_label l ON l.flow_no = f.flow_no
 WHERE f.flow_no = :f GROUP BY f.flow_no;
