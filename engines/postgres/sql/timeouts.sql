SELECT (SELECT setting FROM pg_settings WHERE name = 'statement_timeout'),
       (SELECT setting FROM pg_settings WHERE name = 'lock_timeout')
