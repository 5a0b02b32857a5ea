\set longest random(700, 1000)
SELECT job_no, args FROM finished_job WHERE outcome <> 'failed' AND run_ms < :longest LIMIT 60;
INSERT INTO finished_job (outcome, run_ms, args) VALUES ('done', :longest, 'canary');
