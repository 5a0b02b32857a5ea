SELECT cast(least(@@max_connections, if(@@max_user_connections > 0, @@max_user_connections, @@max_connections)) AS signed)
       - coalesce((SELECT cast(variable_value AS signed) FROM performance_schema.global_status
                    WHERE variable_name = 'Threads_connected'), 1)
