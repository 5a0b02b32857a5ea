\set job random(1, 10000)
BEGIN;
INSERT INTO report (job_no, body) VALUES (:job, '[' || repeat('{"suite" : "integration", "outcome" : "passed", "retries" : 0},', 400) || :job::int || ']') RETURNING digest;
UPDATE job SET reports = reports + 1 WHERE job_no = :job;
COMMIT;
