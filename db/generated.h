#pragma once

#include <functional>
#include <string>

#include "db/require.h"

namespace headroom::db {

// As run_until_stopped, but SQL that ends in \gexec is a query whose values are run in turn, as in
// psql. `admit` sees each of those first, and may throw.
inline Result run_as_psql(
    Session& session, const std::string& sql, const std::stop_token& stop,
    const std::function<void(const std::string&)>& admit = [](const std::string&) {}) {
  constexpr std::string_view kEnding = "\\gexec";
  if (!sql.ends_with(kEnding)) return run_until_stopped(session, sql, stop);
  const std::stop_callback cancel(stop, [&] { session.cancel(); });
  Result query = session.run(sql.substr(0, sql.size() - kEnding.size()), {}, Fetch::rows);
  for (const Row& row : query.rows) {
    for (const Value& statement : row) {
      if (!statement) continue;
      admit(*statement);
      if (Result result = run_until_stopped(session, *statement, stop); !result.ok()) return result;
    }
  }
  return query;
}

}  // namespace headroom::db
