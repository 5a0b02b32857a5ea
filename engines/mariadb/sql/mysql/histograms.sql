SELECT table_name, column_name, histogram->>'$."number-of-buckets-specified"'
  FROM information_schema.column_statistics WHERE schema_name = database()
