-- Sessions are counted from version 14 on, so those columns are looked up by name.
SELECT xact_commit, xact_rollback, deadlocks, named ->> 'sessions', named ->> 'sessions_fatal'
  FROM pg_stat_database s, to_jsonb(s) named WHERE datname = current_database()
