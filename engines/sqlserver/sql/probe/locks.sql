-- The locks that this session holds on whole tables. The outer join gives a row without any.
SELECT /* headroom */ DISTINCT l.resource_associated_entity_id AS object_id,
       l.request_mode AS request_mode,
       @@LOCK_TIMEOUT AS lock_timeout_ms
  FROM (SELECT 1 AS n) AS one
  LEFT JOIN sys.dm_tran_locks AS l
    ON l.request_session_id = @@SPID AND l.resource_database_id = DB_ID()
   AND l.resource_type = N'OBJECT' AND l.resource_subtype = N'';
