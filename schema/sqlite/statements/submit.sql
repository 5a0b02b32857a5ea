-- $1 job, $2 owner, $3 priority
INSERT INTO jobs (job_id, owner, name, priority) VALUES ($1, 'user' || $2, 'job ' || $1, $3)
ON CONFLICT DO NOTHING
