#pragma once

#include <memory>

#include <libpq-fe.h>

#include "db/session.h"

// Replies read through libpq's asynchronous calls, which libpqxx does not offer.
namespace headroom::postgres {

using RawResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

// The outcome of what was just sent: its error, or else its last result. Null where the connection
// broke first. Calls `await_readable` where it would otherwise block.
RawResult await_reply(PGconn* connection, void (*await_readable)(int));

db::Result to_result(PGresult* reply, db::Fetch fetch);

}  // namespace headroom::postgres
