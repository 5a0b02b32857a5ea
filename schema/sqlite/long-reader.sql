-- A pgbench script: a report that takes its snapshot and then keeps it for the whole run.
BEGIN;
SELECT owner, count(*) FROM jobs GROUP BY owner;
\sleep 604800 s
COMMIT;
