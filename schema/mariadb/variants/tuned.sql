-- What we would ship. With no partial indexes, a leading state keeps live rows apart from history.
CREATE INDEX jobs_recent ON jobs (owner, submitted_at);
CREATE INDEX jobs_ended_at ON jobs (ended_at);
CREATE INDEX tasks_next ON tasks (state, priority DESC, job_id, task_no);
ALTER TABLE allocations ADD INDEX allocations_open (node_id, ended_at), DROP INDEX allocations_node;
