-- Reads take locks, as they do by default: READPAST is restricted where they use snapshots. The
-- long reader asks for a snapshot of its own.
ALTER DATABASE CURRENT SET READ_COMMITTED_SNAPSHOT OFF;
GO
ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON;
GO
CREATE TABLE nodes (
  node_id      int NOT NULL,
  name         nvarchar(64) NOT NULL,
  slots        int NOT NULL,
  heartbeat_at datetime2 NOT NULL DEFAULT SYSUTCDATETIME(),
  CONSTRAINT nodes_pkey PRIMARY KEY (node_id)
);

-- configuring -> queued -> running -> finished | failed | cancelled
-- Clients choose job and allocation ids, so that a call whose reply was lost can be sent again.
CREATE TABLE jobs (
  job_id       bigint NOT NULL,
  owner        nvarchar(64) NOT NULL,
  name         nvarchar(128) NOT NULL,
  priority     int NOT NULL,
  state        varchar(11) NOT NULL DEFAULT 'configuring',
  submitted_at datetime2 NOT NULL DEFAULT SYSUTCDATETIME(),
  ended_at     datetime2 NULL,
  CONSTRAINT jobs_pkey PRIMARY KEY (job_id)
);

-- configuring -> waiting (for predecessors) -> queued -> running -> finished | failed
-- A task that fails with attempts left is queued again. One that has not started can be cancelled.
CREATE TABLE tasks (
  job_id       bigint NOT NULL,
  task_no      int NOT NULL,
  priority     int NOT NULL,  -- the job's, so that a claim reads one table
  state        varchar(11) NOT NULL DEFAULT 'configuring',
  unmet        int NOT NULL DEFAULT 0,  -- predecessors that have not finished
  attempt      int NOT NULL DEFAULT 0,
  command      nvarchar(480) NOT NULL,
  exit_code    int NULL,
  cancelled_by int NULL,  -- the task whose failure cancelled this one; NULL where the owner did
  ended_at     datetime2 NULL,
  CONSTRAINT tasks_pkey PRIMARY KEY (job_id, task_no)
);

CREATE TABLE dependencies (
  job_id         bigint NOT NULL,
  predecessor_no int NOT NULL,
  task_no        int NOT NULL,
  CONSTRAINT dependencies_pkey PRIMARY KEY (job_id, predecessor_no, task_no)
);

-- One attempt at a task, on a node.
CREATE TABLE allocations (
  allocation_id bigint NOT NULL,
  job_id        bigint NOT NULL,
  task_no       int NOT NULL,
  attempt       int NOT NULL,
  node_id       int NOT NULL,
  started_at    datetime2 NOT NULL DEFAULT SYSUTCDATETIME(),
  renewed_at    datetime2 NOT NULL DEFAULT SYSUTCDATETIME(),
  ended_at      datetime2 NULL,
  CONSTRAINT allocations_pkey PRIMARY KEY (allocation_id)
);

CREATE TABLE events (
  event_id    bigint IDENTITY(1, 1) NOT NULL,
  job_id      bigint NOT NULL,
  task_no     int NULL,
  kind        varchar(11) NOT NULL,
  happened_at datetime2 NOT NULL DEFAULT SYSUTCDATETIME(),
  CONSTRAINT events_pkey PRIMARY KEY (event_id)
);
GO
-- GENERATE_SERIES came only with SQL Server 2022.
CREATE FUNCTION dbo.series (@first bigint, @last bigint) RETURNS TABLE AS RETURN (
  WITH ten AS (SELECT digits.n FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS digits (n)),
       thousand AS (SELECT a.n FROM ten AS a CROSS JOIN ten AS b CROSS JOIN ten AS c)
  SELECT TOP (CASE WHEN @last < @first THEN 0 ELSE @last - @first + 1 END)
         @first - 1 + ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) AS n
    FROM thousand AS a CROSS JOIN thousand AS b CROSS JOIN thousand AS c
);
