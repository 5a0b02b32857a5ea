-- Those that our advice may change. Others can hold secrets.
SELECT option_name, option_value
  FROM pg_db_role_setting, pg_options_to_table(setconfig)
 WHERE setrole = 0 AND setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
   AND option_name IN ('plan_cache_mode', 'jit', 'work_mem', 'join_collapse_limit', 'random_page_cost')
