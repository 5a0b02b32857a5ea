#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "db/session.h"
#include "engines/common/probe_connection.h"
#include "engines/mariadb/flavour.h"
#include "engines/odbc/connection_string.h"

namespace headroom::mariadb {

using Rows = std::vector<db::Row>;

// Runs the files in sql/ or, where MySQL needs its own, in sql/mysql/. Where the login lacks a
// right for NAME.sql, NAME_ungranted.sql gives as much as it may see. Throws MeasureError.
class ProbeConnection : public engines::ProbeConnection {
 public:
  ProbeConnection(odbc::ConnectionString target, const Flavour& flavour,
                  const db::SessionOptions& options = engines::kWithoutTimeouts,
                  std::vector<std::string> set_up = {});

  Rows ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  // Empty where the server refuses: this login or this version cannot tell.
  std::optional<Rows> try_ask(std::string_view name);
  Rows run(const std::string& sql);
  std::string driver();
  const Flavour& flavour() const { return flavour_; }
  // The text of NAME.sql. Empty where this flavour has none.
  std::string query(std::string_view name) const;

 private:
  db::Result send_named(const std::string& name, db::Parameters parameters);

  const Flavour& flavour_;
  std::set<std::string> ungranted_;
};

// Empty for NULL.
inline std::string text(const db::Value& value) { return value.value_or(""); }

}  // namespace headroom::mariadb
