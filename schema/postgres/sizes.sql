-- Hands the scenario's sizes to history.sql.
SELECT set_config('headroom.nodes', $1, false), set_config('headroom.slots', $2, false),
       set_config('headroom.history', $3, false), set_config('headroom.backlog', $4, false)
