\set step random(1, 120)
\set slot random(1, 300)
\set value random(1, 1000000000)
BEGIN;
UPDATE step SET version = version + 1 WHERE step_no = :step;
SELECT put_context(:step, :slot, md5(:value::text));
COMMIT;
