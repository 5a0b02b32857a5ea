\set job random(1, 20000)
\set used random(1, 30)
\set audit random(1, 200)
BEGIN;
UPDATE metered SET seconds = seconds + :used WHERE job_no = :job;
UPDATE charged SET seconds = seconds + :used WHERE job_no = :job;
COMMIT;
\if :audit = 1
SELECT CASE WHEN c.job_no IS NULL THEN 'never charged' WHEN m.job_no IS NULL THEN 'never metered' WHEN m.seconds <> c.seconds THEN 'differs' ELSE 'agrees' END AS verdict,
       count(*), sum(m.seconds) AS metered, sum(c.seconds) AS charged
  FROM metered m FULL JOIN charged c ON c.job_no = m.job_no GROUP BY 1;
\endif
