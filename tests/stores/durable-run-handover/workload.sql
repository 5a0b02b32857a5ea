\set run random(1, 150)
\set worker random(0, 11)
UPDATE run SET epoch = epoch + 1, worker = 'worker-' || :worker::int, leased_until = now() + interval '30 s' WHERE run_id = :run RETURNING epoch;
SELECT epoch, output FROM run_checkpoint WHERE run_id = :run AND step_no = 400;
