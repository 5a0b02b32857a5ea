-- A first design: one index for each column that is searched.
CREATE INDEX jobs_owner ON jobs (owner);
CREATE INDEX jobs_ended_at ON jobs (ended_at);
CREATE INDEX tasks_state ON tasks (state);
