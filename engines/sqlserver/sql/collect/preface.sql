-- Collects what `headroom inspect --from DIR` advises from. It changes nothing: it selects from
-- the catalog and the management views, and returns no row of your tables. It pauses for a minute
-- to see what the server waits for, so run it while the scheduler is slow.
--
-- This script was written from Microsoft's documentation and has not yet run against a server.
-- Read it first. Where one query fails the others still run, and the report says what it lacks.
--
-- Run it in the scheduler's database (HPCScheduler for HPC Pack), on the primary replica, as a
-- login with a user there, VIEW SERVER STATE and VIEW ANY DEFINITION. On Azure SQL Database, use
-- the server's administrator.
--
--   sqlcmd -S SERVER -d HPCScheduler -E -i collect.sql -s "," -W -w 65535 -u -o results.csv
--
-- In SSMS, save each grid with Save Results As. Results to File cuts values at 256 characters,
-- unless you raise that under Query Options, Results, Text. File names do not matter. Results with
-- a column statement_text hold statements' text, with any literals.
SET NOCOUNT ON;
SET LOCK_TIMEOUT 5000;
SET DEADLOCK_PRIORITY LOW;
SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
