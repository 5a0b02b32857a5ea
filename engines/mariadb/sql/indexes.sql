SELECT table_name, index_name, seq_in_index, non_unique, column_name, collation, sub_part, index_type, cardinality,
       NULL AS expression
  FROM information_schema.statistics WHERE table_schema = database()
 ORDER BY BINARY table_name, index_name, seq_in_index
