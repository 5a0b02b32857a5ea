SELECT cast(least(@@max_connections, if(@@max_user_connections > 0, @@max_user_connections, @@max_connections)) AS signed)
       - cast(variable_value AS signed)
  FROM information_schema.global_status WHERE variable_name = 'THREADS_CONNECTED'
