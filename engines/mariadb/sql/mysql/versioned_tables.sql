-- Tables with rows from before an instant ADD or DROP COLUMN. The server crashes on an import of one.
SELECT substring_index(name, '/', -1) FROM information_schema.innodb_tables
 WHERE substring_index(name, '/', 1) = database() AND total_row_versions > 0
