-- The server lists a table's indexes in the order of its definition.
SELECT table_name, index_name, quote(nullif(index_comment, '')) /*M!100600 , ignored */
  FROM information_schema.statistics WHERE table_schema = database() AND seq_in_index = 1
