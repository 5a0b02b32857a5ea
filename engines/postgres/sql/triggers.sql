SELECT tgname, n.nspname, relname, f.nspname, proname
  FROM pg_trigger
  JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace
  JOIN pg_proc p ON p.oid = tgfoid JOIN pg_namespace f ON f.oid = pronamespace
 WHERE NOT tgisinternal AND tgenabled <> 'D' AND tgparentid = 0
