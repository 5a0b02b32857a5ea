-- $1 job, $2 owner, $3 priority
WITH job AS (
  INSERT INTO jobs (job_id, owner, name, priority)
  VALUES ($1::bigint, 'user' || $2::int, 'job ' || $1::bigint, $3)
  ON CONFLICT DO NOTHING
  RETURNING job_id)
INSERT INTO events (job_id, kind) SELECT job_id, 'submitted' FROM job
