SELECT concat('the ', engine, ' table ', table_name) FROM information_schema.tables
 WHERE table_schema = database() AND engine IN ('FEDERATED', 'CONNECT', 'SPIDER', 'S3')
UNION ALL
SELECT DISTINCT concat('the foreign key ', constraint_name, ' to another database')
  FROM information_schema.key_column_usage
 WHERE table_schema = database() AND referenced_table_schema <> database()
