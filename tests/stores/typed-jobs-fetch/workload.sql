\set first random(1, 71900)
SELECT job_id, kind, owner, settings FROM any_job WHERE job_id = ANY (ARRAY(SELECT generate_series(:first::int, :first::int + 24)));
UPDATE job SET fetched_at = now() WHERE job_id = :first;
