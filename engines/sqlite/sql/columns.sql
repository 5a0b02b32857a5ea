-- Table, column, type, whether it may be NULL, and whether it is the rowid.
SELECT t.name, c.name, lower(c.type), NOT c."notnull" AND c.pk = 0,
       c.pk = 1 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk')
  FROM sqlite_master t, pragma_table_xinfo(t.name) c
 WHERE t.type = 'table' AND t.rootpage > 0 AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\'
 ORDER BY t.name, c.cid
