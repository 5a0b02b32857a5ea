-- A DO block takes no parameters.
SELECT set_config('headroom.first', $1, false), set_config('headroom.second', $2, false),
       set_config('headroom.third', $3, false), set_config('headroom.fourth', $4, false)
