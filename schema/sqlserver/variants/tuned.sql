-- What we would ship: the hot statements read only live rows, however long the history grows.
CREATE INDEX jobs_recent ON jobs (owner, submitted_at DESC);
CREATE INDEX jobs_ended_at ON jobs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX tasks_next ON tasks (priority DESC, job_id, task_no) WHERE state = 'queued';
CREATE INDEX tasks_live ON tasks (state) WHERE state IN ('waiting', 'queued', 'running');
CREATE INDEX allocations_task ON allocations (job_id, task_no);
CREATE INDEX allocations_open ON allocations (node_id) INCLUDE (ended_at) WHERE ended_at IS NULL;
CREATE INDEX events_job ON events (job_id);
