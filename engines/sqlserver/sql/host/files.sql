-- $1 database
SELECT /* headroom */ f.name AS file_name, f.file_id AS file_id, f.type_desc AS type_desc
  FROM sys.master_files AS f WHERE f.database_id = DB_ID($1);
