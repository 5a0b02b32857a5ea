\set job random(1, 200)
UPDATE script_job SET beats = beats + 1 WHERE job_no = :job;
SELECT beats, touched_at, words @@ 'warehous'::tsquery FROM script_job WHERE job_no = :job;
