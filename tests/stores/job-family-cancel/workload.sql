\set root random(1, 3000) * 10 + 1
SELECT kind, cancel_requested FROM job WHERE job_id = :root;
SELECT toggle_cancel(:root);
