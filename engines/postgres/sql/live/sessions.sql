-- The store's client sessions, what else holds a snapshot, and a last row that counts connections.
-- A login without pg_monitor sees no state of other logins, but pg_locks shows who waits.
-- A vacuum's own snapshot holds nothing back. A transaction that has written does, in whichever
-- database: every new snapshot of the store starts from it.
WITH everyone AS MATERIALIZED (SELECT * FROM pg_stat_get_activity(NULL)),
     waiting AS MATERIALIZED (SELECT pid, locktype FROM pg_locks WHERE NOT granted),
     sessions AS (
  SELECT *, CASE WHEN state IS NULL THEN (SELECT min(locktype) FROM waiting WHERE pid = e.pid)
                 WHEN wait_event_type = 'Lock' THEN wait_event END AS lock
    FROM everyone e
   WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
     AND usesysid IS NOT NULL AND coalesce(backend_type, 'client backend') = 'client backend'
     AND pid <> pg_backend_pid() AND coalesce(query, '') !~ '/\* headroom \*/')
SELECT coalesce(state, 'hidden'), pid::text, pg_get_userbyid(usesysid)::text, application_name,
       concat(pid, ' ', coalesce(xact_start::text, backend_xid::text, backend_xmin::text)),
       greatest(age(backend_xid), CASE WHEN coalesce(query, '') !~* '^\s*vacuum' THEN age(backend_xmin) END),
       extract(epoch FROM clock_timestamp() - xact_start) * 1000,
       format('SELECT pg_terminate_backend(%s);', pid),
       CASE WHEN state <> 'idle' OR state_change > now() - interval '1 min' THEN query END,
       query_start::text,
       extract(epoch FROM CASE state WHEN 'active' THEN clock_timestamp() ELSE state_change END - query_start) * 1000,
       CASE WHEN lock IS NULL THEN coalesce(wait_event_type, 'CPU') ELSE 'Lock' END,
       coalesce(lock, wait_event, 'CPU'),
       CASE WHEN lock IS NOT NULL THEN array_to_string(pg_blocking_pids(pid), ' ') END
  FROM sessions
UNION ALL
SELECT 'absent', id, login, holder, concat(id, ' ', xid), age(xid), extract(epoch FROM now() - since) * 1000,
       ending, NULL, NULL, NULL, NULL, NULL, NULL
  FROM (SELECT '0', owner::text, 'a prepared transaction', transaction, prepared,
               format('-- pg_prepared_xacts has its name: COMMIT PREPARED or ROLLBACK PREPARED (id %s)', transaction)
          FROM pg_prepared_xacts
        UNION ALL
        (SELECT pid::text, pg_get_userbyid(usesysid)::text,
                concat(coalesce(nullif(application_name, ''), backend_type, 'a session'), ' in the database ', datname),
                backend_xid, xact_start, format('SELECT pg_terminate_backend(%s);', pid)
           FROM everyone JOIN pg_database d ON d.oid = datid
          WHERE backend_xid IS NOT NULL AND usesysid IS NOT NULL AND pid NOT IN (SELECT pid FROM sessions)
          ORDER BY age(backend_xid) DESC LIMIT 1)
        UNION ALL
        SELECT slot_name, NULL, 'the replication slot ' || slot_name, xmin, NULL,
               format('SELECT pg_drop_replication_slot(%L);', slot_name)
          FROM pg_replication_slots WHERE xmin IS NOT NULL
        UNION ALL
        SELECT pid::text, NULL, 'the standby ' || application_name, backend_xmin, NULL,
               '-- On that standby: end its oldest query, or set hot_standby_feedback = off'
          FROM everyone WHERE backend_type = 'walsender' AND backend_xmin IS NOT NULL
       ) others (id, login, holder, xid, since, ending)
UNION ALL
SELECT 'count', count(*)::text, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
  FROM everyone WHERE datid IS NOT NULL AND usesysid IS NOT NULL
   AND coalesce(backend_type, 'client backend') = 'client backend'
