-- Collects what `headroom inspect --from DIR` advises from. It changes nothing: it selects from
-- the catalog and the management views, and returns no row of your tables.
--
-- This script was written from Microsoft's documentation and has not yet run against a server.
-- Read it first. Where one query fails the others still run, and the report says what it lacks.
--
-- Run it in the scheduler's database (HPCScheduler for HPC Pack), on the primary replica, as a
-- login with VIEW SERVER STATE and VIEW ANY DEFINITION:
--
--   sqlcmd -S SERVER -d HPCScheduler -E -i collect.sql -s "," -W -w 65535 -u -o results.csv
--
-- In SSMS, choose Results to File, or save each grid with Save Results As. File names do not
-- matter. The results 'statements' and 'timeouts' hold statements' text, with any literals.
SET NOCOUNT ON;
SET LOCK_TIMEOUT 5000;
SET DEADLOCK_PRIORITY LOW;
SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED;
