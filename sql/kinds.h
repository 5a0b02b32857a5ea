#pragma once

#include "sql/tokens.h"

// What a statement's words alone tell of it, in any dialect.
namespace headroom {

// It reads or writes rows, or calls code that may. Not so DDL, maintenance or SET.
bool is_query(Tokens tokens);

// BEGIN, COMMIT, SAVEPOINT, SET, SHOW and the like, which do no work of their own on the store.
bool is_control(Tokens tokens);

// It only waits for a time to pass, as a script does that stands in for the client's own work.
bool is_sleep(Tokens tokens);

// It inserts, updates or deletes.
bool is_write(Tokens tokens);

// It lists the server's locks, sessions or the like, so its cost grows with the load.
bool reads_server_state(Tokens tokens);

// It calls a sum, a count or the like, which needs every row that it is given. min() and max() need
// only one.
bool adds_up(Tokens tokens);

}  // namespace headroom
