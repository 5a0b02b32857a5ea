-- Hands the scenario's sizes to history.sql.
CREATE TEMP TABLE sizes AS SELECT $1 AS nodes, $2 AS slots, $3 AS history, $4 AS backlog
