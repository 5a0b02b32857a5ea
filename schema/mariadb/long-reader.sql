-- A pgbench script: a report that takes its snapshot and then keeps it for the whole run.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
START TRANSACTION;
SELECT owner, count(*) FROM jobs GROUP BY owner;
\sleep 604800 s
COMMIT;
