SELECT current_database(), current_setting('server_version'),
       coalesce(to_jsonb(d) ->> 'daticulocale', to_jsonb(d) ->> 'datlocale', datcollate),
       current_setting('search_path'), extract(epoch FROM now()),
       pg_size_bytes(current_setting('shared_buffers')),
       (SELECT nullif(setting, '-1') FROM pg_settings WHERE name = 'log_min_duration_statement'),
       current_setting('server_version_num'), quote_ident(current_user)
  FROM pg_database d WHERE datname = current_database()
