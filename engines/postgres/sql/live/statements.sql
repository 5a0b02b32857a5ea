-- Columns follow the extension's version, so the later ones are looked up by name. The server
-- reads pg_rewrite on our behalf, to show a view.
SELECT query, coalesce((named ->> 'toplevel')::bool, true), calls,
       shared_blks_hit + shared_blks_read + local_blks_hit + local_blks_read,
       shared_blks_read + local_blks_read, rows, named ->> 'wal_bytes',
       temp_blks_written * current_setting('block_size')::bigint,
       coalesce(named ->> 'total_exec_time', named ->> 'total_time'),
       coalesce(named ->> 'blk_read_time', named ->> 'shared_blk_read_time')::float8
       + coalesce(named ->> 'blk_write_time', named ->> 'shared_blk_write_time')::float8,
       coalesce(named ->> 'max_exec_time', named ->> 'max_time')
  FROM @schema@.pg_stat_statements s, to_jsonb(s) named
 WHERE dbid = (SELECT oid FROM pg_database WHERE datname = @database@)
   AND queryid IS NOT NULL AND query !~ '/\* headroom \*/|^SELECT \* FROM pg_catalog\.pg_rewrite'
