-- Every form of T-SQL that the engine generates.
CREATE DATABASE [headroom_0a1b_1];
GO
ALTER DATABASE [headroom_0a1b_1] SET RECOVERY SIMPLE;
GO
ALTER DATABASE [headroom_0a1b_1] SET AUTO_CLOSE OFF;
GO
ALTER DATABASE [headroom_0a1b_1] SET QUERY_STORE = ON (OPERATION_MODE = READ_WRITE, QUERY_CAPTURE_MODE = ALL, MAX_STORAGE_SIZE_MB = 1000);
GO
EXECUTE sys.sp_addumpdevice 'disk', N'headroom_0a1b_1', N'D:\o''Data\headroom_0a1b_1.bak';
GO
BACKUP DATABASE [headroom_0a1b_1] TO [headroom_0a1b_1] WITH COPY_ONLY;
GO
RESTORE DATABASE [headroom_0a1b_2] FROM [headroom_0a1b_1] WITH MOVE N'store' TO N'D:\o''Data\headroom_0a1b_2_1.mdf', MOVE N'store_log' TO N'L:\headroom_0a1b_2_2.ldf';
GO
CHECKPOINT
GO
SET NOCOUNT ON; SET STATISTICS XML ON; BEGIN TRANSACTION
GO
SELECT 1
GO
ROLLBACK
GO
SET STATISTICS XML OFF; SET NOCOUNT OFF
GO
CREATE TABLE headroom_flush (n int)
GO
BEGIN TRANSACTION; INSERT /* headroom */ INTO headroom_flush VALUES (1); COMMIT
GO
BEGIN TRANSACTION; INSERT /* headroom */ INTO headroom_flush VALUES (1); ROLLBACK
GO
DROP TABLE headroom_flush
GO
ALTER DATABASE [headroom_0a1b_2] SET SINGLE_USER WITH ROLLBACK IMMEDIATE;
GO
DROP DATABASE IF EXISTS [headroom_0a1b_2];
GO
EXECUTE sys.sp_dropdevice N'headroom_0a1b_1', 'DELFILE';
GO
ALTER DATABASE [headroom_0a1b_1] SET SINGLE_USER WITH ROLLBACK IMMEDIATE;
GO
DROP DATABASE IF EXISTS [headroom_0a1b_1];
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_State', 'IndexID') IS NULL CREATE INDEX [IX_Task_State] ON [dbo].[Task] ([State]) WITH (ONLINE = ON);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_State', 'IndexID') IS NOT NULL DROP INDEX [IX_Task_State] ON [dbo].[Task];
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Priority_Id_bc42', 'IndexID') IS NULL CREATE INDEX [IX_Task_Priority_Id_bc42] ON [dbo].[Task] ([Priority] DESC, [Id]) INCLUDE ([JobId], [State], [Kind], [Ended At]) WHERE [State] IN (1, 2) AND [Kind] <> N'a' AND [Kind] <> N'b' AND [Held] = 0 AND [Ended At] IS NULL WITH (ONLINE = ON);
IF EXISTS (SELECT * FROM sys.partitions AS p WHERE p.object_id = OBJECT_ID(N'[dbo].[Task]') AND p.index_id = INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IndexID') AND p.data_compression <> 0) THROW 50000, N'This index is compressed, which undo.sql would not restore. Script it, and drop it by hand.', 1;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IndexID') IS NOT NULL DROP INDEX [IX_Task_Open] ON [dbo].[Task];
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IndexID') IS NULL CREATE INDEX [IX_Task_Open] ON [dbo].[Task] ([NodeId]) INCLUDE ([State]) WHERE ([State] IN ((1), (2))) ON [PRIMARY];
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Priority_Id_bc42', 'IndexID') IS NOT NULL DROP INDEX [IX_Task_Priority_Id_bc42] ON [dbo].[Task];
SET LOCK_TIMEOUT -1;
GO
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IsPageLockDisallowed') = 0 ALTER INDEX [IX_Task_Open] ON [dbo].[Task] REORGANIZE; ELSE PRINT N'IX_Task_Open allows no page locks, so only a rebuild can pack it.';
UPDATE STATISTICS [dbo].[Task];
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [IX_Task_Open] ON [dbo].[Task] REBUILD WITH (ONLINE = ON);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [PK_Task] ON [dbo].[Task] REBUILD WITH (FILLFACTOR = 80, ONLINE = ON);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [PK_Task] ON [dbo].[Task] REBUILD WITH (FILLFACTOR = 100, ONLINE = ON);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER TABLE [dbo].[Trace] REBUILD WITH (ONLINE = ON);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_State', 'IndexID') IS NULL CREATE INDEX [IX_Task_State] ON [dbo].[Task] ([State]);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Priority_Id_bc42', 'IndexID') IS NULL CREATE INDEX [IX_Task_Priority_Id_bc42] ON [dbo].[Task] ([Priority] DESC, [Id]) INCLUDE ([JobId], [State], [Kind], [Ended At]) WHERE [State] IN (1, 2) AND [Kind] <> N'a' AND [Kind] <> N'b' AND [Held] = 0 AND [Ended At] IS NULL;
IF EXISTS (SELECT * FROM sys.partitions AS p WHERE p.object_id = OBJECT_ID(N'[dbo].[Task]') AND p.index_id = INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IndexID') AND p.data_compression <> 0) THROW 50000, N'This index is compressed, which undo.sql would not restore. Script it, and drop it by hand.', 1;
IF INDEXPROPERTY(OBJECT_ID(N'[dbo].[Task]'), N'IX_Task_Open', 'IndexID') IS NOT NULL DROP INDEX [IX_Task_Open] ON [dbo].[Task];
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [IX_Task_Open] ON [dbo].[Task] REBUILD;
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [PK_Task] ON [dbo].[Task] REBUILD WITH (FILLFACTOR = 80);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER INDEX [PK_Task] ON [dbo].[Task] REBUILD WITH (FILLFACTOR = 100);
SET LOCK_TIMEOUT -1;
GO
SET XACT_ABORT ON;
SET LOCK_TIMEOUT 5000;
ALTER TABLE [dbo].[Trace] REBUILD;
SET LOCK_TIMEOUT -1;
GO
ALTER SERVER ROLE dbcreator ADD MEMBER [ops]; ALTER SERVER ROLE diskadmin ADD MEMBER [ops]; GRANT VIEW SERVER STATE TO [ops];
GO
KILL 51;
GO
