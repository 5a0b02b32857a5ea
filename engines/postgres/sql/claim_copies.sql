-- Held while the run lives, whose prefix is $1. The key is the random part of that.
SELECT pg_advisory_lock_shared(('x' || split_part($1, '_', 2))::bit(48)::bigint),
       set_config('idle_session_timeout', '0', false)
 WHERE current_setting('server_version_num')::int >= 140000
