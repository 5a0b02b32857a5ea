-- The I/O columns were renamed in version 17, so they are looked up by name.
SELECT query, toplevel, query ~ '^(VACUUM|ANALYZE) /\* headroom \*/', calls,
       shared_blks_hit + shared_blks_read + local_blks_hit + local_blks_read,
       shared_blks_read + local_blks_read, rows, wal_bytes,
       temp_blks_written * current_setting('block_size')::bigint, total_exec_time,
       coalesce(named ->> 'blk_read_time', named ->> 'shared_blk_read_time')::float8
       + coalesce(named ->> 'blk_write_time', named ->> 'shared_blk_write_time')::float8
  FROM @pg_stat_statements@.pg_stat_statements s, to_jsonb(s) named
 WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
   AND (query !~ '/\* headroom \*/' OR query ~ '^(VACUUM|ANALYZE) ')
