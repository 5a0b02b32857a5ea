#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/session.h"
#include "engines/common/probe_connection.h"
#include "engines/odbc/connection_string.h"

namespace headroom::mariadb {

using Rows = std::vector<db::Row>;

// Runs the files in sql/. Throws MeasureError.
class ProbeConnection : public engines::ProbeConnection {
 public:
  explicit ProbeConnection(odbc::ConnectionString target,
                           const db::SessionOptions& options = engines::kWithoutTimeouts,
                           std::vector<std::string> set_up = {});

  Rows ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  // Empty where the server refuses: this login or this version cannot tell.
  std::optional<Rows> try_ask(std::string_view name);
  Rows run(const std::string& sql);
  std::string driver();
};

// The text of sql/NAME.sql.
std::string query(std::string_view name);

// Empty for NULL.
inline std::string text(const db::Value& value) { return value.value_or(""); }

}  // namespace headroom::mariadb
