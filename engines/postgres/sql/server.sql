SELECT split_part(current_setting('server_version'), ' ', 1),
       current_setting('fsync')::bool AND current_setting('synchronous_commit') <> 'off',
       pg_size_bytes(current_setting('shared_buffers')),
       current_setting('max_connections')
