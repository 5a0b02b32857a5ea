-- No index name means a whole scan or an insert. Empty where performance_schema is off.
SELECT object_name, index_name, count_fetch, count_insert, count_update, count_delete
  FROM performance_schema.table_io_waits_summary_by_index_usage WHERE object_schema = database()
