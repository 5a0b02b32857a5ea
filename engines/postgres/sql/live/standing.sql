-- Who and where we are. Counters outlive a clean restart, so the server's start is a lower bound.
-- A crash clears them and leaves the postmaster running. Only the archiver's counters note when.
SELECT current_database(), quote_ident(current_user), pg_is_in_recovery(),
       pg_has_role('pg_read_all_stats', 'USAGE'), current_setting('track_activities')::bool,
       current_setting('track_counts')::bool,
       extract(epoch FROM now() - coalesce(stats_reset, greatest(
         pg_postmaster_start_time(), (SELECT a.stats_reset FROM pg_stat_archiver a)))),
       inet_server_port(), current_setting('server_version_num'),
       pg_size_bytes(current_setting('track_activity_query_size')),
       current_setting('pg_stat_statements.track', true)
  FROM pg_stat_database WHERE datname = current_database()
