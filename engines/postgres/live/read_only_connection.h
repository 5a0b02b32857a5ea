#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/engine.h"
#include "engines/common/probe_connection.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

using Rows = std::vector<db::Row>;

// Our only way to a live store. Each query goes in one message with its own read-only transaction
// and limits, so nothing stays open or set between queries, and a pooler may hand out any session.
class ReadOnlyConnection {
 public:
  using Blanks = std::map<std::string, std::string>;  // SQL for each @name@

  // Throws MeasureError where it cannot connect.
  explicit ReadOnlyConnection(Conninfo conninfo);
  ReadOnlyConnection(const ReadOnlyConnection&) = delete;
  ReadOnlyConnection& operator=(const ReadOnlyConnection&) = delete;

  // The rows of sql/NAME.sql. Empty where the server refuses; refusal() then says why. Reconnects
  // once after a break, and throws MeasureError where that fails.
  std::optional<Rows> ask(std::string_view name, const Blanks& blanks = {});
  std::optional<Rows> send(const std::string& marked_sql);

  struct Extension {
    std::string schema;  // as SQL
    bool usable = false;
    std::string version;
  };
  std::optional<Extension> find_extension(const std::string& name);

  const Conninfo& conninfo() const { return conninfo_; }
  const db::Address& address() const { return address_; }
  const std::string& refusal() const { return refusal_; }
  double connect_ms() const { return connect_ms_; }
  // What we have added to the database's own counters.
  double commits() const { return commits_; }
  double rollbacks() const { return rollbacks_; }
  double connections() const { return connections_; }

 private:
  db::Connected open();

  Conninfo conninfo_;
  db::Address address_;
  engines::ProbeConnection connection_{[this] { return open(); }};
  std::string refusal_;
  double connect_ms_ = 0;
  double commits_ = 0;
  double rollbacks_ = 0;
  double connections_ = 0;
};

bool is_true(const db::Value& value);
std::optional<double> maybe_number(const db::Value& value);

}  // namespace headroom::postgres
