-- Sessions are counted from version 14 on, so those columns are looked up by name. After a crash
-- the postmaster stays, and starts a new checkpointer.
SELECT xact_commit, xact_rollback, deadlocks, named ->> 'sessions', named ->> 'sessions_fatal',
       extract(epoch FROM clock_timestamp() - greatest(pg_postmaster_start_time(),
         (SELECT max(backend_start) FROM pg_stat_get_activity(NULL) WHERE backend_type = 'checkpointer')))
  FROM pg_stat_database s, to_jsonb(s) named WHERE datname = current_database()
