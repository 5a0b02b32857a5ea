\set pipeline random(1, 1500)
\set step random(1, 12)
UPDATE step SET items_done = items_done + 1, reported_at = now() WHERE pipeline_no = :pipeline AND step_no = :step;
SELECT steps, items_done, reported_at FROM board WHERE pipeline_no = :pipeline;
