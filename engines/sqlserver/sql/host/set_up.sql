-- For every session. Filtered indexes need the first two, and the server's defaults could switch
-- row counts off.
SET QUOTED_IDENTIFIER ON; SET ARITHABORT ON; SET NOCOUNT OFF;
