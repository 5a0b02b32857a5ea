-- A function pastes the task number into a twelve-table query and runs it with EXECUTE, so every launch plans the join afresh to fetch one row.
DO $$
DECLARE t text;
BEGIN
  FOREACH t IN ARRAY ARRAY['tenant', 'project', 'pool', 'image', 'retry_policy', 'secret_set', 'region', 'flow', 'deployment'] LOOP
    EXECUTE format('CREATE TABLE %I (id int PRIMARY KEY, title text NOT NULL)', t);
    EXECUTE format('INSERT INTO %I SELECT n, %L || n FROM generate_series(1, 1000) n', t, t || '-');
  END LOOP;
END $$;
CREATE TABLE task (task_no int PRIMARY KEY, tenant_id int NOT NULL, project_id int NOT NULL, pool_id int NOT NULL, image_id int NOT NULL,
  retry_policy_id int NOT NULL, secret_set_id int NOT NULL, region_id int NOT NULL, flow_id int NOT NULL, deployment_id int NOT NULL);
INSERT INTO task SELECT n, 1 + n % 997, 1 + n % 991, 1 + n % 983, 1 + n % 977, 1 + n % 971, 1 + n % 967, 1 + n % 953, 1 + n % 947, 1 + n % 941 FROM generate_series(1, 30000) n;
CREATE TABLE task_input (task_no int PRIMARY KEY REFERENCES task, args jsonb NOT NULL);
INSERT INTO task_input SELECT task_no, jsonb_build_object('shard', task_no % 64) FROM task;
CREATE TABLE task_launch (task_no int PRIMARY KEY REFERENCES task, launches int NOT NULL DEFAULT 0) WITH (fillfactor = 80);
INSERT INTO task_launch (task_no) SELECT task_no FROM task;
CREATE VIEW task_context AS
SELECT t.task_no, i.args, l.launches, te.title AS tenant, pr.title AS project, po.title AS pool, im.title AS image, rp.title AS retry_policy,
       ss.title AS secret_set, re.title AS region, fl.title AS flow, de.title AS deployment
  FROM task t, task_input i, task_launch l, tenant te, project pr, pool po, image im, retry_policy rp, secret_set ss, region re, flow fl, deployment de
 WHERE i.task_no = t.task_no AND l.task_no = t.task_no AND te.id = t.tenant_id AND pr.id = t.project_id AND po.id = t.pool_id AND im.id = t.image_id
   AND rp.id = t.retry_policy_id AND ss.id = t.secret_set_id AND re.id = t.region_id AND fl.id = t.flow_id AND de.id = t.deployment_id;
CREATE FUNCTION launch_context(wanted int) RETURNS SETOF task_context LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT * FROM task_context WHERE task_no = %s', wanted);
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
