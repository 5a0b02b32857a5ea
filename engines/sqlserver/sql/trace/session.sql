-- An Extended Events session that records what `headroom digest` needs: calls that take 100 ms or
-- do not succeed, clients' timeouts, errors and deadlocks. It keeps at most 40 MB of files, beside
-- the error log. They hold statements' text, with any literals.
--
-- This script was written from Microsoft's documentation and has not yet run against a server.
-- Read it first. It needs ALTER ANY EVENT SESSION.
--
-- Once the scheduler has been slow, save the events as XML, and end the session:
--
--   sqlcmd -S SERVER -E -y 0 -u -o trace.xml -Q "SET NOCOUNT ON; SELECT event_data FROM sys.fn_xe_file_target_read_file(N'headroom*.xel', NULL, NULL, NULL)"
--   sqlcmd -S SERVER -E -Q "DROP EVENT SESSION headroom ON SERVER"
--
-- On Azure SQL Database, write ON DATABASE for ON SERVER, database_xml_deadlock_report for
-- xml_deadlock_report and package0.ring_buffer for the target. Then save target_data from
-- sys.dm_xe_database_session_targets.
CREATE EVENT SESSION headroom ON SERVER
ADD EVENT sqlserver.rpc_completed (
  ACTION (sqlserver.session_id, sqlserver.database_name)
  WHERE ([duration] >= 100000 OR [result] <> 0)),
ADD EVENT sqlserver.sql_batch_completed (
  ACTION (sqlserver.session_id, sqlserver.database_name)
  WHERE ([duration] >= 100000 OR [result] <> 0)),
ADD EVENT sqlserver.attention (
  ACTION (sqlserver.session_id, sqlserver.database_name, sqlserver.sql_text)),
ADD EVENT sqlserver.error_reported (
  ACTION (sqlserver.session_id, sqlserver.database_name, sqlserver.sql_text)
  WHERE ([severity] > 10)),
ADD EVENT sqlserver.blocked_process_report,
ADD EVENT sqlserver.xml_deadlock_report
ADD TARGET package0.event_file (SET filename = N'headroom.xel', max_file_size = 10, max_rollover_files = 3)
WITH (MAX_DISPATCH_LATENCY = 5 SECONDS);
GO
ALTER EVENT SESSION headroom ON SERVER STATE = START;
GO
