\set worker random(1, 300)
\set slot random(1, 50)
UPDATE attempt SET progress = progress + 1 WHERE worker_no = :worker AND slot = :slot;
SELECT DISTINCT attempt.slot, attempt.progress, flow_1.title FROM flow, attempt JOIN flow AS flow_1 ON flow_1.flow_no = attempt.flow_no
 WHERE attempt.worker_no = :worker AND NOT flow.paused ORDER BY attempt.slot;
