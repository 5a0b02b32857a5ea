-- An extension's schema, whether we may use it, and its version.
SELECT extnamespace::regnamespace,
       has_schema_privilege(extnamespace, 'USAGE')
       AND (extname <> 'pgstattuple' OR pg_has_role('pg_stat_scan_tables', 'USAGE')),
       extversion
  FROM pg_extension WHERE extname = '@name@'
