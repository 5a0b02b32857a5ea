-- $1 rank. The lock lasts as long as the session, and keepalives end that if its machine vanishes.
SELECT pg_try_advisory_lock($1::int),
       set_config('tcp_keepalives_idle', '5', false), set_config('tcp_keepalives_interval', '1', false),
       set_config('tcp_keepalives_count', '5', false), set_config('idle_session_timeout', '0', false)
