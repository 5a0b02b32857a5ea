\set root 1000 * random(1, 200)
\set j :root + random(0, 363)
\set pct random(0, 100)
UPDATE fork_job SET percent_done = :pct WHERE job_no = :j;
SELECT job_no, parent_no, title, percent_done FROM job_tree(:root);
