-- Modules and synonyms that name another database or server.
SELECT /* headroom */ OBJECT_NAME(d.referencing_id) AS link_name
  FROM sys.sql_expression_dependencies AS d
 WHERE d.referenced_server_name IS NOT NULL
    OR (d.referenced_database_name IS NOT NULL AND DB_ID(d.referenced_database_name) IS NOT NULL)
 UNION
SELECT s.name
  FROM sys.synonyms AS s
 WHERE PARSENAME(s.base_object_name, 3) IS NOT NULL OR PARSENAME(s.base_object_name, 4) IS NOT NULL;
