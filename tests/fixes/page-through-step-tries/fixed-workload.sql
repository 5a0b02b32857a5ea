\set skip 25 * random(200, 400)
\set run random(24000, 25000)
INSERT INTO step_try (graph_run_id, step_name, condition, opened) VALUES (:run, 'step_extra', 'busy', now()) RETURNING step_try.id \gset
UPDATE step_try SET condition='ok' WHERE step_try.id = :id;
SELECT step_try.id, step_try.step_name, step_try.condition, step_try.opened, graph_run_1.run_label, graph_1.graph_name, step_remark_1.remark
FROM (SELECT step_try.id AS id FROM step_try ORDER BY step_try.opened DESC, step_try.id DESC LIMIT 25 OFFSET :skip) AS anon_1 JOIN step_try ON step_try.id = anon_1.id LEFT OUTER JOIN graph_run AS graph_run_1 ON graph_run_1.id = step_try.graph_run_id LEFT OUTER JOIN graph AS graph_1 ON graph_1.id = graph_run_1.graph_id LEFT OUTER JOIN step_remark AS step_remark_1 ON step_remark_1.step_try_id = step_try.id
ORDER BY step_try.opened DESC, step_try.id DESC;
