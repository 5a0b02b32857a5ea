-- A sequence that is being altered stops the inserts of the table that owns it.
WITH held AS (SELECT relation, mode FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation')
SELECT relation, mode FROM held
UNION ALL
SELECT refobjid, 'sequence' FROM held JOIN pg_sequence ON seqrelid = relation
  JOIN pg_depend ON classid = 'pg_class'::regclass AND objid = relation AND deptype IN ('a', 'i')
 WHERE mode IN ('ShareRowExclusiveLock', 'AccessExclusiveLock')
