-- An extension's schema, and whether we may use it.
SELECT extnamespace::regnamespace,
       has_schema_privilege(extnamespace, 'USAGE')
       AND (extname <> 'pgstattuple' OR pg_has_role('pg_stat_scan_tables', 'USAGE'))
  FROM pg_extension WHERE extname = '@name@'
