-- A recursive view starts from every root job and is filtered afterwards, so cancelling one family of seven walks all 3,000 families.
CREATE TABLE job (job_id int PRIMARY KEY, parent_id int REFERENCES job, kind text NOT NULL, cancel_requested boolean NOT NULL DEFAULT false) WITH (fillfactor = 80);
INSERT INTO job SELECT f * 10 + k, CASE WHEN k > 1 THEN f * 10 + k / 2 END, 'step-' || k FROM generate_series(1, 3000) f, generate_series(1, 7) k ORDER BY 1;
CREATE INDEX job_parent ON job (parent_id);
CREATE VIEW job_family AS
WITH RECURSIVE walk AS (
  SELECT job_id AS root_id, job_id, 0 AS depth FROM job WHERE parent_id IS NULL
  UNION ALL
  SELECT walk.root_id, c.job_id, walk.depth + 1 FROM walk JOIN job c ON c.parent_id = walk.job_id)
SELECT * FROM walk;
CREATE FUNCTION toggle_cancel(root int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE n int;
BEGIN
  UPDATE job SET cancel_requested = NOT cancel_requested WHERE job_id = ANY (ARRAY(SELECT job_id FROM job_family WHERE root_id = root));
  GET DIAGNOSTICS n = ROW_COUNT;
  RETURN n;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
