SELECT table_name, table_rows, data_length, index_length, auto_increment, engine
  FROM information_schema.tables
 WHERE table_schema = database() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
 ORDER BY table_name
