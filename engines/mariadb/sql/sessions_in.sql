SELECT id FROM information_schema.processlist WHERE db = $1 AND id <> connection_id()
