SELECT '@' || extname || '@', extnamespace::regnamespace
  FROM pg_extension WHERE extname IN ('pg_stat_statements', 'pgstattuple')
