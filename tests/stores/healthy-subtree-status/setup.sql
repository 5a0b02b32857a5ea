-- One call of a recursive function takes nearly all the time and about a thousand buffers, but it visits each of 364 child jobs once and returns them all.
CREATE TABLE fork_job (
  job_no int PRIMARY KEY, parent_no int REFERENCES fork_job, title text NOT NULL, percent_done int NOT NULL DEFAULT 0) WITH (fillfactor = 85);
INSERT INTO fork_job (job_no, parent_no, title)
SELECT t * 1000 + n, CASE WHEN n > 0 THEN t * 1000 + (n - 1) / 3 END, 'shard ' || n
  FROM generate_series(1, 200) t, generate_series(0, 363) n ORDER BY 1;
CREATE INDEX fork_job_children ON fork_job (parent_no);
CREATE FUNCTION job_tree(root int) RETURNS SETOF fork_job LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY WITH RECURSIVE tree AS (
    SELECT * FROM fork_job WHERE job_no = root
    UNION ALL SELECT c.* FROM tree JOIN fork_job c ON c.parent_no = tree.job_no)
  SELECT * FROM tree;
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
