-- Expected: passes
BEGIN;
CREATE TABLE report AS SELECT run_id, count(*) AS steps FROM step GROUP BY run_id;
ALTER TABLE report ADD PRIMARY KEY (run_id), ADD CHECK (steps > 0);
CREATE INDEX report_steps ON report (steps);
COMMIT;
