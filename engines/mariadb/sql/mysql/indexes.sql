SELECT table_name, index_name, seq_in_index, non_unique, column_name, collation, sub_part, index_type, cardinality,
       regexp_replace(expression, '\\\\(.)', '$1')
  FROM information_schema.statistics WHERE table_schema = database()
 ORDER BY table_name, index_name, seq_in_index
