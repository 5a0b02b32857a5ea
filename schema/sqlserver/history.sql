-- Ten days of ended tasks, then the backlog. Loaded before the foreign keys and the other indexes.
DECLARE @nodes int, @slots int, @history bigint, @backlog bigint;
DECLARE @now datetime2 = SYSUTCDATETIME();
SELECT @nodes = nodes, @slots = slots, @history = history, @backlog = backlog FROM headroom_sizes;
DROP TABLE headroom_sizes;

INSERT INTO nodes (node_id, name, slots)
SELECT n, CONCAT(N'node-', n), @slots FROM dbo.series(0, @nodes - 1);

-- Every 64 tasks make eight jobs, of 1, 1, 1, 1, 4, 8, 16 and 32.
WITH places AS (
  SELECT 1 AS ended, CAST(0 AS bigint) AS earlier, n AS i FROM dbo.series(0, @history - 1)
   UNION ALL
  SELECT 0, @history, n FROM dbo.series(0, @backlog - 1)
), numbered AS (
  SELECT ended, i, earlier + i + 1 AS n, earlier + i / 64 * 8 + nth AS job_id, i % 64 - low AS task_no
    FROM places
    JOIN (VALUES (1, 0, 0), (2, 1, 1), (3, 2, 2), (4, 3, 3), (5, 4, 7), (6, 8, 15), (7, 16, 31), (8, 32, 63))
         AS blocks (nth, low, high) ON i % 64 BETWEEN low AND high
)
INSERT INTO tasks WITH (TABLOCK) (job_id, task_no, priority, state, command, exit_code, ended_at)
SELECT job_id, task_no, ended * (job_id % 3),
       CASE WHEN ended = 0 THEN 'queued' WHEN n % 47 = 0 THEN 'failed' ELSE 'finished' END,
       CONCAT(N'/opt/pipeline/bin/run --job ', job_id, N' --part ', task_no),
       CASE WHEN ended = 0 THEN NULL WHEN n % 47 = 0 THEN 1 ELSE 0 END,
       CASE WHEN ended = 1 THEN DATEADD(SECOND, CAST(864000 * (i - @history) / NULLIF(@history, 0) AS int), @now) END
  FROM numbered;

INSERT INTO jobs WITH (TABLOCK) (job_id, owner, name, priority, state, submitted_at, ended_at)
SELECT job_id, CONCAT(N'user', job_id * job_id % 97), CONCAT(N'job ', job_id), MAX(priority),
       MIN(state), DATEADD(MINUTE, -5, COALESCE(MIN(ended_at), @now)), MAX(ended_at)
  FROM tasks GROUP BY job_id;

INSERT INTO allocations WITH (TABLOCK) (allocation_id, job_id, task_no, attempt, node_id, started_at, renewed_at, ended_at)
SELECT ROW_NUMBER() OVER (ORDER BY job_id, task_no), job_id, task_no, 0, (job_id + task_no) % @nodes,
       DATEADD(MINUTE, -1, ended_at), ended_at, ended_at
  FROM tasks WHERE ended_at IS NOT NULL;

INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT job_id, n, task_no FROM tasks CROSS JOIN dbo.series(1, 2) WHERE task_no = 3 AND ended_at IS NOT NULL;

INSERT INTO events WITH (TABLOCK) (job_id, task_no, kind, happened_at)
SELECT job_id, task_no, state, COALESCE(ended_at, @now) FROM tasks ORDER BY job_id, task_no;
