-- A pgbench script: a report that takes its snapshot and then keeps it for the whole run.
SET TRANSACTION ISOLATION LEVEL SNAPSHOT;
BEGIN TRANSACTION;
SELECT owner, COUNT(*) FROM jobs GROUP BY owner;
\sleep 604800 s
COMMIT;
