SELECT pid, query, extract(epoch FROM query_start), state <> 'idle',
       octet_length(query) + 4 >= pg_size_bytes(current_setting('track_activity_query_size')),
       wait_event_type = 'Lock', state = 'idle in transaction (aborted)'
  FROM pg_stat_get_activity(NULL)
 WHERE datid = (SELECT oid FROM pg_database WHERE datname = current_database())
   AND backend_type = 'client backend' AND query_start IS NOT NULL AND query !~ '/\* headroom \*/'
