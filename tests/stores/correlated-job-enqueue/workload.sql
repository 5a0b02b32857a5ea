\set handler random(0, 11)
\set order random(1, 6000)
INSERT INTO job (handler) SELECT (:handler::int + n) % 12 FROM generate_series(1, 8) n RETURNING job_no;
SELECT job_no, handler FROM job WHERE correlation_key = 'order-' || :order::int LIMIT 10;
