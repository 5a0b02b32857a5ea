\set job random(1, 200)
SELECT take_index(:job);
SELECT command FROM array_job WHERE job_id = :job;
