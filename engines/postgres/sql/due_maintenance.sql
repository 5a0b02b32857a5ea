-- The commands that autovacuum would run now, by its own formulas.
WITH due AS (
  SELECT relid,
         n_dead_tup > (s ->> 'vacuum_threshold')::float8 + (s ->> 'vacuum_scale_factor')::float8 * rows
         OR (s ->> 'vacuum_insert_threshold')::float8 >= 0
            AND n_ins_since_vacuum > (s ->> 'vacuum_insert_threshold')::float8
                                     + (s ->> 'vacuum_insert_scale_factor')::float8 * rows AS needs_vacuum,
         n_mod_since_analyze > (s ->> 'analyze_threshold')::float8
                               + (s ->> 'analyze_scale_factor')::float8 * rows AS needs_analyze
    FROM pg_stat_user_tables
    JOIN pg_class c ON c.oid = relid AND relkind IN ('r', 'm') AND relpersistence <> 't',
         greatest(reltuples, 0) rows,
         LATERAL (SELECT (SELECT jsonb_object_agg(name, current_setting('autovacuum_' || name))
                            FROM unnest(ARRAY['vacuum_threshold', 'vacuum_scale_factor',
                                              'vacuum_insert_threshold', 'vacuum_insert_scale_factor',
                                              'analyze_threshold', 'analyze_scale_factor']) name)
                         || coalesce(jsonb_object_agg(replace(option_name, 'autovacuum_', ''), option_value), '{}')
                    FROM pg_options_to_table(c.reloptions)) settings (s)
   WHERE coalesce((s ->> 'enabled')::bool, true))
SELECT format(CASE WHEN NOT needs_vacuum THEN 'ANALYZE (SKIP_LOCKED) %2$s'
                   ELSE 'VACUUM (SKIP_LOCKED, TRUNCATE false, ANALYZE %s) %s' END,
              needs_analyze::text, relid::regclass)
  FROM due WHERE needs_vacuum OR needs_analyze
