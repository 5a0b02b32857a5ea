\set lane random(1, 7)
INSERT INTO job (lane_id) VALUES (:lane);
SELECT job_id FROM job WHERE lane_id = :lane ORDER BY lane_id DESC, job_id DESC LIMIT 1;
DELETE FROM job WHERE job_id = (SELECT j.job_id FROM job j WHERE NOT EXISTS (SELECT FROM suspension s WHERE s.lane_id = j.lane_id)
                                 ORDER BY j.job_id LIMIT 1 FOR UPDATE OF j SKIP LOCKED)
RETURNING job_id, lane_id, args;
