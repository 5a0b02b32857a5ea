-- The login, whether the server is a standby, whether we may create databases, and an extension
-- that the server lacks.
SELECT quote_ident(rolname), pg_is_in_recovery(), rolsuper OR rolcreatedb,
       (SELECT min(needed) FROM unnest(ARRAY['pg_stat_statements', 'pgstattuple']) needed
         WHERE needed NOT IN (SELECT name FROM pg_available_extensions))
  FROM pg_roles WHERE rolname = current_user
