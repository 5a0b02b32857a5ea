-- $1 job, $2 owner, $3 priority. INSERT IGNORE would also pass over every other error.
-- @job required
INSERT INTO jobs (job_id, owner, name, priority)
VALUES ($1, concat('user', $2), concat('job ', $1), $3)
ON DUPLICATE KEY UPDATE job_id = job_id
-- @event
INSERT INTO events (job_id, kind) VALUES ($1, 'submitted')
