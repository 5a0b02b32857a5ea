-- Ten days of ended tasks, then the backlog.
BEGIN;

CREATE TEMP TABLE numbers AS
WITH RECURSIVE counted (i) AS (
  SELECT 0 UNION ALL SELECT i + 1 FROM counted LIMIT (SELECT max(nodes, history, backlog) FROM sizes))
SELECT i FROM counted;

INSERT INTO nodes (node_id, name, slots) SELECT i, 'node-' || i, slots FROM sizes, numbers WHERE i < nodes;

-- Every 64 tasks make eight jobs, of 1, 1, 1, 1, 4, 8, 16 and 32.
CREATE TEMP VIEW numbered AS
SELECT first + i + 1 AS n, ended, 1.0 * i / total AS progress,
       first + i / 64 * 8 + min(i % 64, 4) + 1 + (i % 64 >= 8) + (i % 64 >= 16) + (i % 64 >= 32) AS job_id,
       CASE WHEN i % 64 < 4 THEN 0 WHEN i % 64 < 8 THEN i % 4 WHEN i % 64 < 16 THEN i % 8
            WHEN i % 64 < 32 THEN i % 16 ELSE i % 32 END AS task_no
  FROM (SELECT 1 AS ended, 0 AS first, history AS total FROM sizes
        UNION ALL
        SELECT 0, history, backlog FROM sizes)
 CROSS JOIN numbers WHERE i < total;

INSERT INTO tasks (job_id, task_no, priority, state, command, exit_code, ended_at)
SELECT job_id, task_no, CASE WHEN ended THEN job_id % 3 ELSE 0 END,
       CASE WHEN NOT ended THEN 'queued' WHEN n % 47 = 0 THEN 'failed' ELSE 'finished' END,
       printf('/opt/pipeline/bin/run --job %d --part %d', job_id, task_no),
       CASE WHEN ended THEN n % 47 = 0 END,
       CASE WHEN ended THEN julianday('now') - (1 - progress) * 10 END
  FROM numbered;

INSERT INTO jobs (job_id, owner, name, priority, state, submitted_at, ended_at)
SELECT job_id, 'user' || (job_id * job_id % 97), 'job ' || job_id, max(priority), min(state),
       coalesce(min(ended_at), julianday('now')) - 5.0 / 1440, max(ended_at)
  FROM tasks GROUP BY job_id;

INSERT INTO allocations (job_id, task_no, attempt, node_id, started_at, renewed_at, ended_at)
SELECT job_id, task_no, 0, (job_id + task_no) % (SELECT nodes FROM sizes),
       ended_at - 1.0 / 1440, ended_at, ended_at
  FROM tasks WHERE ended_at IS NOT NULL;

INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT job_id, column1, task_no FROM tasks, (VALUES (1), (2)) WHERE task_no = 3 AND ended_at IS NOT NULL;

INSERT INTO events (job_id, task_no, kind, happened_at)
SELECT job_id, task_no, state, coalesce(ended_at, julianday('now')) FROM tasks;

COMMIT;
