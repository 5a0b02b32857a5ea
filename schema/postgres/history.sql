-- Ten days of ended tasks, then the backlog. Loaded before the keys, which is several times faster.
INSERT INTO nodes (node_id, name, slots)
SELECT n, 'node-' || n, current_setting('headroom.slots')::int
  FROM generate_series(0, current_setting('headroom.nodes')::int - 1) n;

-- Every 64 tasks make eight jobs, of 1, 1, 1, 1, 4, 8, 16 and 32.
CREATE TEMPORARY VIEW numbered AS
SELECT n, ended, (first + i / 64 * 8 + nth)::bigint AS job_id, i % 64 - starts[nth] AS task_no,
       i::float8 / total AS progress
  FROM (VALUES (true, 0, current_setting('headroom.history')::int),
               (false, current_setting('headroom.history')::int, current_setting('headroom.backlog')::int))
       part (ended, first, total),
       generate_series(0, total - 1) i,
       LATERAL (SELECT first + i + 1, ARRAY[0, 1, 2, 3, 4, 8, 16, 32]) block (n, starts),
       LATERAL (SELECT width_bucket(i % 64, starts)) job (nth);

INSERT INTO tasks (job_id, task_no, priority, state, command, exit_code, ended_at)
SELECT job_id, task_no, CASE WHEN ended THEN job_id % 3 ELSE 0 END,
       CASE WHEN NOT ended THEN 'queued' WHEN n % 47 = 0 THEN 'failed' ELSE 'finished' END::task_state,
       format('/opt/pipeline/bin/run --job %s --part %s', job_id, task_no),
       CASE WHEN ended THEN (n % 47 = 0)::int END,
       CASE WHEN ended THEN now() - (1 - progress) * interval '10 days' END
  FROM numbered;

INSERT INTO jobs (job_id, owner, name, priority, state, submitted_at, ended_at)
SELECT job_id, 'user' || job_id * job_id % 97, 'job ' || job_id, max(priority),
       max(state)::text::job_state, coalesce(min(ended_at), now()) - interval '5 minutes', max(ended_at)
  FROM tasks GROUP BY job_id ORDER BY job_id;

INSERT INTO allocations (allocation_id, job_id, task_no, attempt, node_id, started_at, renewed_at, ended_at)
SELECT row_number() OVER (), job_id, task_no, 0,
       (job_id + task_no) % current_setting('headroom.nodes')::int,
       ended_at - interval '1 minute', ended_at, ended_at
  FROM tasks WHERE ended_at IS NOT NULL;

INSERT INTO dependencies (job_id, predecessor_no, task_no)
SELECT job_id, predecessor_no, task_no
  FROM tasks, generate_series(1, 2) predecessor_no WHERE task_no = 3 AND ended_at IS NOT NULL;

INSERT INTO events (job_id, task_no, kind, happened_at)
SELECT job_id, task_no, state, coalesce(ended_at, now()) FROM tasks;

DROP VIEW numbered;
