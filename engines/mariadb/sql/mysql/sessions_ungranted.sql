SELECT id, user,
       db <=> database() OR locate(concat(database(), '.'), replace(left(info, 4096), '`', '')) > 0,
       command, state, 1000 * time, left(info, 4096), NULL
  FROM information_schema.processlist WHERE id <> connection_id() AND command <> 'Daemon'
