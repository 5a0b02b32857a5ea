\set plan random(0, 149)
\set known random(100, 11900)
BEGIN;
INSERT INTO planned_run (plan_name, due) VALUES ('plan-' || :plan, now() + interval '1 hour') RETURNING planned_run.id AS new_id \gset
SELECT planned_run.id AS bare_id
FROM planned_run LEFT OUTER JOIN run_transition ON planned_run.id = run_transition.planned_run_id
WHERE planned_run.id IN (:new_id::BIGINT, :known::BIGINT + 0, :known::BIGINT + 1, :known::BIGINT + 2, :known::BIGINT + 3, :known::BIGINT + 4, :known::BIGINT + 5, :known::BIGINT + 6, :known::BIGINT + 7, :known::BIGINT + 8, :known::BIGINT + 9, :known::BIGINT + 10, :known::BIGINT + 11, :known::BIGINT + 12, :known::BIGINT + 13, :known::BIGINT + 14, :known::BIGINT + 15, :known::BIGINT + 16, :known::BIGINT + 17, :known::BIGINT + 18, :known::BIGINT + 19, :known::BIGINT + 20, :known::BIGINT + 21, :known::BIGINT + 22, :known::BIGINT + 23, :known::BIGINT + 24, :known::BIGINT + 25, :known::BIGINT + 26, :known::BIGINT + 27, :known::BIGINT + 28, :known::BIGINT + 29, :known::BIGINT + 30, :known::BIGINT + 31, :known::BIGINT + 32, :known::BIGINT + 33, :known::BIGINT + 34, :known::BIGINT + 35, :known::BIGINT + 36, :known::BIGINT + 37, :known::BIGINT + 38, :known::BIGINT + 39) AND run_transition.id IS NULL \gset
INSERT INTO run_transition (planned_run_id, label, noted) VALUES (:bare_id::BIGINT, 'Planned'::VARCHAR, now());
COMMIT;
