#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/session.h"
#include "engines/odbc/connection_string.h"

namespace headroom::mariadb {

using Rows = std::vector<db::Row>;

// A connection for our own queries, which it reopens after a break. Throws MeasureError.
class Reader {
 public:
  // `set_up` runs on each new connection.
  explicit Reader(odbc::ConnectionString target, const db::SessionOptions& options = kPatient,
                  std::vector<std::string> set_up = {});

  // Runs sql/NAME.sql.
  Rows ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  // Empty where the server refuses: this login or this version cannot tell.
  std::optional<Rows> try_ask(std::string_view name);
  Rows run(const std::string& sql);

  db::Session& session();
  std::string driver();
  // In a fork, where closing the inherited connection could hit another descriptor.
  void abandon();

  static constexpr db::SessionOptions kPatient{.statement_timeout = Duration(0),
                                               .lock_timeout = Duration(0)};

 private:
  db::Result send(const std::string& sql, db::Parameters parameters);

  odbc::ConnectionString target_;
  db::SessionOptions options_;
  std::vector<std::string> set_up_;
  std::unique_ptr<db::Session> session_;
  std::string driver_;
};

// The text of sql/NAME.sql.
std::string query(std::string_view name);

// Empty for NULL.
inline std::string text(const db::Value& value) { return value.value_or(""); }

}  // namespace headroom::mariadb
