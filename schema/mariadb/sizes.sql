-- Hands the scenario's sizes to history.sql.
SET @nodes = $1, @slots = $2, @history = $3, @backlog = $4
