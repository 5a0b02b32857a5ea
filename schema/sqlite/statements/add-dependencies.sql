-- $1 job, $2 predecessors, $3 the task that waits for each
INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT $1, edge.value, json_extract($3, printf('$[%d]', edge.key)) FROM json_each($2) edge WHERE true
ON CONFLICT DO NOTHING
