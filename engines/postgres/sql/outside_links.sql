SELECT 'the foreign server ' || quote_ident(srvname) FROM pg_foreign_server s
  JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw WHERE fdwname <> 'file_fdw'
UNION ALL
SELECT 'the extension dblink' FROM pg_extension WHERE extname = 'dblink'
