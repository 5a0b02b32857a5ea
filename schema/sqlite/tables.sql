-- The file remembers this. With the default rollback journal, any reader would hold up every commit.
PRAGMA journal_mode = WAL;

-- Times are Julian days. States are those of ../postgres/tables.sql.
CREATE TABLE nodes (
  node_id      INTEGER PRIMARY KEY,
  name         TEXT NOT NULL,
  slots        INTEGER NOT NULL,
  heartbeat_at REAL NOT NULL DEFAULT (julianday('now'))
);

-- Clients choose job and allocation ids, so that a call can be sent again.
CREATE TABLE jobs (
  job_id       INTEGER PRIMARY KEY,
  owner        TEXT NOT NULL,
  name         TEXT NOT NULL,
  priority     INTEGER NOT NULL,
  state        TEXT NOT NULL DEFAULT 'configuring'
               CHECK (state IN ('configuring', 'queued', 'running', 'finished', 'failed', 'cancelled')),
  submitted_at REAL NOT NULL DEFAULT (julianday('now')),
  ended_at     REAL
);

CREATE TABLE tasks (
  job_id       INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  task_no      INTEGER NOT NULL,
  priority     INTEGER NOT NULL,  -- that of the job, so that a claim reads one table
  state        TEXT NOT NULL DEFAULT 'configuring'
               CHECK (state IN ('configuring', 'waiting', 'queued', 'running', 'finished', 'failed',
                                'cancelled')),
  unmet        INTEGER NOT NULL DEFAULT 0,  -- predecessors that have not finished
  attempt      INTEGER NOT NULL DEFAULT 0,
  command      TEXT NOT NULL,
  exit_code    INTEGER,
  cancelled_by INTEGER,  -- the task whose failure cancelled this one; NULL where the owner did
  ended_at     REAL,
  PRIMARY KEY (job_id, task_no)
);

CREATE TABLE dependencies (
  job_id         INTEGER NOT NULL,
  predecessor_no INTEGER NOT NULL,
  task_no        INTEGER NOT NULL,
  PRIMARY KEY (job_id, predecessor_no, task_no),
  FOREIGN KEY (job_id, predecessor_no) REFERENCES tasks ON DELETE CASCADE,
  FOREIGN KEY (job_id, task_no) REFERENCES tasks ON DELETE CASCADE
) WITHOUT ROWID;

-- One attempt at a task, on a node.
CREATE TABLE allocations (
  allocation_id INTEGER PRIMARY KEY,
  job_id        INTEGER NOT NULL,
  task_no       INTEGER NOT NULL,
  attempt       INTEGER NOT NULL,
  node_id       INTEGER NOT NULL REFERENCES nodes,
  started_at    REAL NOT NULL DEFAULT (julianday('now')),
  renewed_at    REAL NOT NULL DEFAULT (julianday('now')),
  ended_at      REAL,
  FOREIGN KEY (job_id, task_no) REFERENCES tasks ON DELETE CASCADE
);

CREATE TABLE events (
  event_id    INTEGER PRIMARY KEY,
  job_id      INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  task_no     INTEGER,
  kind        TEXT NOT NULL,
  happened_at REAL NOT NULL DEFAULT (julianday('now'))
);
