SELECT name, nspname
  FROM pg_available_extensions LEFT JOIN pg_extension ON extname = name
  LEFT JOIN pg_namespace n ON n.oid = extnamespace
 WHERE name = 'pg_trgm'
