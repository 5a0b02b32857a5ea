UPDATE job SET note = 'first' WHERE job_id = 1;
