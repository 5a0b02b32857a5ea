\set j random(1, 20000)
UPDATE render_job SET starts = starts + 1 WHERE job_no = :j RETURNING bundle_no AS b \gset
SELECT content FROM bundle WHERE bundle_no = :b;
