SELECT id, user, db <=> database(), command, state, 1000 * time, left(info, 4096), NULL
  FROM information_schema.processlist WHERE id <> connection_id() AND command <> 'Daemon'
