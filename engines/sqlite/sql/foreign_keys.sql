-- One row for each column. A key that names no parent column means the parent's primary key.
SELECT t.name, k.id, parent.name, k."from",
       coalesce(k."to", (SELECT name FROM pragma_table_info(parent.name) WHERE pk = k.seq + 1)),
       lower(k.on_delete)
  FROM sqlite_master t, pragma_foreign_key_list(t.name) k
  JOIN sqlite_master parent ON parent.type = 'table' AND parent.name = k."table" COLLATE NOCASE
 WHERE t.type = 'table' AND t.rootpage > 0
 ORDER BY t.name, k.id, k.seq
