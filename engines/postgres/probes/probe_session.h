#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "engines/common/probe_connection.h"
#include "engines/postgres/host.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {

// The probes' connection to one of our databases. It creates the extensions if need be. Throws
// MeasureError.
class ProbeSession {
 public:
  ProbeSession(Host& host, std::string database, std::string inherited_changes)
      : host_(host),
        database_(std::move(database)),
        inherited_changes_(std::move(inherited_changes)) {}

  // The rows of sql/NAME.sql, in which @extension@ stands for that extension's schema.
  std::vector<db::Row> ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  db::Session& session();

  Host& host() { return host_; }
  const std::string& database() const { return database_; }
  const std::string& inherited_changes() const { return inherited_changes_; }

 private:
  void find_extensions();

  Host& host_;
  std::string database_;
  std::string inherited_changes_;
  // The planner overrates our catalog queries, and would spend a second compiling each.
  engines::ProbeConnection connection_{
      [&host = host_, name = database_] { return host.connect(name, engines::kWithoutTimeouts); },
      {marked("SET jit = off")}};
  bool has_extensions_ = false;
  std::vector<db::Row> extension_schemas_;  // placeholder and quoted schema
};

}  // namespace headroom::postgres
