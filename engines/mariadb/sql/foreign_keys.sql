SELECT k.table_name, k.constraint_name, k.ordinal_position, k.column_name,
       k.referenced_table_name, k.referenced_column_name, r.delete_rule
  FROM information_schema.key_column_usage k
  LEFT JOIN (SELECT DISTINCT table_name, constraint_name, delete_rule FROM information_schema.referential_constraints
              WHERE constraint_schema = database()) r
    ON r.table_name = k.table_name AND r.constraint_name = k.constraint_name
 WHERE k.table_schema = database() AND k.referenced_table_schema = database()
 ORDER BY BINARY k.table_name, k.constraint_name, k.ordinal_position
