-- The view came with version 1.9 of the extension.
SELECT dealloc FROM @schema@.pg_stat_statements_info
