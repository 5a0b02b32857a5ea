-- configuring -> queued -> running -> finished | failed | cancelled
CREATE TYPE job_state AS ENUM
  ('configuring', 'queued', 'running', 'finished', 'failed', 'cancelled');

-- configuring -> waiting (for predecessors) -> queued -> running -> finished | failed
-- A task that fails with attempts left is queued again. One that has not started can be cancelled.
CREATE TYPE task_state AS ENUM
  ('configuring', 'waiting', 'queued', 'running', 'finished', 'failed', 'cancelled');

CREATE TABLE nodes (
  node_id      int NOT NULL,
  name         text NOT NULL,
  slots        int NOT NULL,
  heartbeat_at timestamptz NOT NULL DEFAULT now()
);

-- Clients choose job and allocation ids, so that a call whose reply was lost can be sent again.
CREATE TABLE jobs (
  job_id       bigint NOT NULL,
  owner        text NOT NULL,
  name         text NOT NULL,
  priority     int NOT NULL,
  state        job_state NOT NULL DEFAULT 'configuring',
  submitted_at timestamptz NOT NULL DEFAULT now(),
  ended_at     timestamptz
);

CREATE TABLE tasks (
  job_id       bigint NOT NULL,
  task_no      int NOT NULL,
  priority     int NOT NULL,  -- the job's, so that a claim reads one table
  state        task_state NOT NULL DEFAULT 'configuring',
  unmet        int NOT NULL DEFAULT 0,  -- predecessors that have not finished
  attempt      int NOT NULL DEFAULT 0,
  command      text NOT NULL,
  exit_code    int,
  cancelled_by int,  -- the task whose failure cancelled this one; NULL where the owner did
  ended_at     timestamptz
);

CREATE TABLE dependencies (
  job_id         bigint NOT NULL,
  predecessor_no int NOT NULL,
  task_no        int NOT NULL
);

-- One attempt at a task, on a node.
CREATE TABLE allocations (
  allocation_id bigint NOT NULL,
  job_id        bigint NOT NULL,
  task_no       int NOT NULL,
  attempt       int NOT NULL,
  node_id       int NOT NULL,
  started_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  renewed_at    timestamptz NOT NULL DEFAULT now(),
  ended_at      timestamptz
);

CREATE TABLE events (
  event_id    bigint GENERATED ALWAYS AS IDENTITY,
  job_id      bigint NOT NULL,
  task_no     int,
  kind        text NOT NULL,
  happened_at timestamptz NOT NULL DEFAULT now()
);
