#include "engines/postgres/async_reply.h"

#include <cstdlib>

namespace headroom::postgres {
namespace {

// Until a COPY is ended, libpq hands out the same result for ever.
void end_copy(PGconn* connection, ExecStatusType status) {
  if (status == PGRES_COPY_IN) PQputCopyEnd(connection, "a script has no rows to copy");
  if (status != PGRES_COPY_OUT) return;
  for (char* row = nullptr; PQgetCopyData(connection, &row, 0) > 0;) PQfreemem(row);
}

}  // namespace

RawResult await_reply(PGconn* connection, void (*await_readable)(int)) {
  RawResult kept(nullptr, PQclear);
  while (true) {
    while (PQisBusy(connection) && PQstatus(connection) == CONNECTION_OK) {
      await_readable(PQsocket(connection));
      if (!PQconsumeInput(connection)) break;
    }
    if (PQstatus(connection) != CONNECTION_OK) return {nullptr, PQclear};
    RawResult next(PQgetResult(connection), PQclear);
    if (!next) return kept;
    end_copy(connection, PQresultStatus(next.get()));
    if (!kept || PQresultStatus(kept.get()) != PGRES_FATAL_ERROR) kept = std::move(next);
  }
}

db::Result to_result(PGresult* reply, db::Fetch fetch) {
  const int rows = PQntuples(reply);
  db::Result result{.row_count = rows > 0 ? rows : std::strtoull(PQcmdTuples(reply), nullptr, 10)};
  if (fetch == db::Fetch::count) return result;
  result.rows.resize(rows);
  for (int column = 0; column < PQnfields(reply); ++column) {
    result.columns.emplace_back(PQfname(reply, column));
    for (int row = 0; row < rows; ++row) {
      db::Value& value = result.rows[row].emplace_back();
      if (!PQgetisnull(reply, row, column)) value = PQgetvalue(reply, row, column);
    }
  }
  return result;
}

}  // namespace headroom::postgres
