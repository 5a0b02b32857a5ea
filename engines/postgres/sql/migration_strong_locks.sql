-- Those that session $1 holds or waits for, and that stop a writer.
SELECT relation, mode FROM pg_locks
 WHERE pid = $1 AND locktype = 'relation'
   AND mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
