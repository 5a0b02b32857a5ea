-- The third column tells the store's sessions from the rest.
SELECT id, user,
       db <=> database() OR locate(concat(database(), '.'), replace(left(info, 4096), '`', '')) > 0,
       command, state, time_ms, left(info, 4096), query_id
  FROM information_schema.processlist WHERE id <> connection_id() AND command <> 'Daemon'
