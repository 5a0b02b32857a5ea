-- The server writes a page's table as `database`.`table`.
SELECT replace(substring_index(table_name, '`.`', -1), '`', ''), index_name,
       avg(data_size) / @@innodb_page_size, count(*)
  FROM information_schema.innodb_buffer_page
 WHERE page_type = 'INDEX' AND number_records > 0 AND table_name LIKE concat('`', database(), '`.%')
 GROUP BY 1, 2
