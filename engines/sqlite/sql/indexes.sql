-- One row for each key. The index of a constraint has no definition, and the primary key of a
-- WITHOUT ROWID table, which is the table itself, has no row in sqlite_master.
SELECT i.name, t.name, i."unique", i.origin <> 'c', own.name IS NULL, own.sql, k.name, k."desc",
       upper(k.coll) = 'BINARY'
  FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) k
  LEFT JOIN sqlite_master own ON own.type = 'index' AND own.name = i.name
 WHERE t.type = 'table' AND t.rootpage > 0 AND t.name NOT LIKE 'sqlite\_%' ESCAPE '\' AND k.key
 ORDER BY i.name, k.seqno
