-- Ten days of ended tasks, then the backlog.
SET unique_checks = 0, foreign_key_checks = 0, cte_max_recursion_depth = 4294967295;

INSERT INTO nodes (node_id, name, slots)
WITH RECURSIVE series (seq) AS (SELECT 0 UNION ALL SELECT seq + 1 FROM series WHERE seq < @nodes)
SELECT seq, concat('node-', seq), @slots FROM series WHERE seq < @nodes;

-- Every 64 tasks make eight jobs, of 1, 1, 1, 1, 4, 8, 16 and 32.
INSERT INTO tasks (job_id, task_no, priority, state, command, exit_code, ended_at)
WITH RECURSIVE series (seq) AS (SELECT 0 UNION ALL SELECT seq + 1 FROM series WHERE seq < @history + @backlog)
SELECT job_id, task_no, if(ended, job_id % 3, 0),
       CASE WHEN NOT ended THEN 'queued' WHEN n % 47 = 0 THEN 'failed' ELSE 'finished' END,
       concat('/opt/pipeline/bin/run --job ', job_id, ' --part ', task_no),
       if(ended, n % 47 = 0, NULL),
       if(ended, now(6) - INTERVAL (1 - i / @history) * 864000 SECOND, NULL)
  FROM (SELECT n, ended, i, n - 1 - i + i DIV 64 * 8 + nth AS job_id,
               i % 64 - if(nth <= 4, nth - 1, 1 << (nth - 3)) AS task_no
          FROM (SELECT n, ended, i, interval(i % 64, 0, 1, 2, 3, 4, 8, 16, 32) AS nth
                  FROM (SELECT seq + 1 AS n, seq < @history AS ended,
                               seq - if(seq < @history, 0, @history) AS i
                          FROM series WHERE seq < @history + @backlog) counted) placed) numbered;

INSERT INTO jobs (job_id, owner, name, priority, state, submitted_at, ended_at)
SELECT job_id, concat('user', job_id * job_id % 97), concat('job ', job_id), max(priority),
       CASE WHEN max(state = 'failed') THEN 'failed' WHEN max(state = 'queued') THEN 'queued' ELSE 'finished' END,
       coalesce(min(ended_at), now(6)) - INTERVAL 5 MINUTE, max(ended_at)
  FROM tasks GROUP BY job_id;

INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id, started_at, renewed_at, ended_at)
SELECT row_number() OVER (ORDER BY job_id, task_no), job_id, task_no, 0, (job_id + task_no) % @nodes,
       ended_at - INTERVAL 1 MINUTE, ended_at, ended_at
  FROM tasks WHERE ended_at IS NOT NULL;

INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT job_id, seq, task_no FROM tasks STRAIGHT_JOIN (SELECT 1 AS seq UNION SELECT 2) two
 WHERE task_no = 3 AND ended_at IS NOT NULL;

INSERT INTO events (job_id, task_no, kind, happened_at)
SELECT job_id, task_no, state, coalesce(ended_at, now(6)) FROM tasks;
