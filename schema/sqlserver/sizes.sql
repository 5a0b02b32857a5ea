-- Hands the scenario's sizes to history.sql.
SELECT CAST($1 AS int) AS nodes, CAST($2 AS int) AS slots,
       CAST($3 AS bigint) AS history, CAST($4 AS bigint) AS backlog
  INTO headroom_sizes
