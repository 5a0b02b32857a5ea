-- InnoDB keeps a table's rows in its primary key, so that comes first and not in keys.sql.
CREATE TABLE nodes (
  node_id      int PRIMARY KEY,
  name         varchar(64) NOT NULL,
  slots        int NOT NULL,
  heartbeat_at datetime(6) NOT NULL DEFAULT now(6)
) ENGINE = InnoDB;

-- Clients choose job and allocation ids, so that a call whose reply was lost can be sent again.
CREATE TABLE jobs (
  job_id       bigint PRIMARY KEY,
  owner        varchar(64) NOT NULL,
  name         varchar(128) NOT NULL,
  priority     int NOT NULL,
  state        enum('configuring', 'queued', 'running', 'finished', 'failed', 'cancelled')
               NOT NULL DEFAULT 'configuring',
  submitted_at datetime(6) NOT NULL DEFAULT now(6),
  ended_at     datetime(6)
) ENGINE = InnoDB;

CREATE TABLE tasks (
  job_id       bigint NOT NULL,
  task_no      int NOT NULL,
  priority     int NOT NULL,  -- the job's, so that a claim reads one table
  state        enum('configuring', 'waiting', 'queued', 'running', 'finished', 'failed', 'cancelled')
               NOT NULL DEFAULT 'configuring',
  unmet        int NOT NULL DEFAULT 0,  -- predecessors that have not finished
  attempt      int NOT NULL DEFAULT 0,
  command      varchar(255) NOT NULL,
  exit_code    int,
  cancelled_by int,  -- the task whose failure cancelled this one; NULL where the owner did
  ended_at     datetime(6),
  PRIMARY KEY (job_id, task_no)
) ENGINE = InnoDB;

CREATE TABLE dependencies (
  job_id         bigint NOT NULL,
  predecessor_no int NOT NULL,
  task_no        int NOT NULL,
  PRIMARY KEY (job_id, predecessor_no, task_no)
) ENGINE = InnoDB;

-- One attempt at a task, on a node.
CREATE TABLE allocations (
  allocation_id bigint PRIMARY KEY,
  job_id        bigint NOT NULL,
  task_no       int NOT NULL,
  attempt       int NOT NULL,
  node_id       int NOT NULL,
  started_at    datetime(6) NOT NULL DEFAULT now(6),
  renewed_at    datetime(6) NOT NULL DEFAULT now(6),
  ended_at      datetime(6)
) ENGINE = InnoDB;

CREATE TABLE events (
  event_id    bigint AUTO_INCREMENT PRIMARY KEY,
  job_id      bigint NOT NULL,
  task_no     int,
  kind        varchar(16) NOT NULL,
  happened_at datetime(6) NOT NULL DEFAULT now(6)
) ENGINE = InnoDB;
