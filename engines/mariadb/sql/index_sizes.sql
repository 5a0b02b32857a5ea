-- A partition's name follows its table's, after #P# or, on MySQL, #p#.
SELECT substring_index(substring_index(table_name, '#P#', 1), '#p#', 1), index_name,
       sum(stat_value) * @@innodb_page_size
  FROM mysql.innodb_index_stats WHERE database_name = database() AND stat_name = 'size'
 GROUP BY 1, 2
