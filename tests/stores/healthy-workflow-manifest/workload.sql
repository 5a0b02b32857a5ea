\set workflow random(1, 200)
\set step random(1, 200)
UPDATE step SET retries = retries + 1 WHERE workflow_no = :workflow AND step_no = :step;
SELECT json_agg(json_build_object('step', s.step_no, 'command', s.command, 'retries', s.retries,
         'params', (SELECT json_object_agg(p.key, p.value) FROM step_param p WHERE p.workflow_no = s.workflow_no AND p.step_no = s.step_no)) ORDER BY s.step_no)
  FROM step s WHERE s.workflow_no = :workflow;
