-- The same from userstat, which tells no kind of write from another: all count as updates.
SELECT table_name, index_name, rows_read, 0, 0, 0
  FROM information_schema.index_statistics WHERE @@userstat AND table_schema = database()
UNION ALL
SELECT t.table_name, NULL, greatest(0, t.rows_read - coalesce(i.rows_read, 0)), 0, t.rows_changed, 0
  FROM information_schema.table_statistics t
  LEFT JOIN (SELECT table_name, sum(rows_read) AS rows_read FROM information_schema.index_statistics
              WHERE table_schema = database() GROUP BY table_name) i ON i.table_name = t.table_name
 WHERE @@userstat AND t.table_schema = database()
