-- $1 job, $2 owner, $3 priority
-- @job required
INSERT INTO jobs (job_id, owner, name, priority)
SELECT $1, CONCAT(N'user', $2), CONCAT(N'job ', $1), $3
 WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE job_id = $1)
-- @event
INSERT INTO events (job_id, kind) VALUES ($1, 'submitted')
