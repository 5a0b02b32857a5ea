-- A first design: one index for each column that is searched, and default storage.
CREATE INDEX jobs_owner ON jobs (owner);
CREATE INDEX jobs_ended_at ON jobs (ended_at);
CREATE INDEX tasks_state ON tasks (state);
CREATE INDEX allocations_job ON allocations (job_id);
CREATE INDEX allocations_node ON allocations (node_id);
CREATE INDEX events_job ON events (job_id);
