#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded.h"
#include "db/session.h"

namespace headroom::engines {

inline const db::SessionOptions kWithoutTimeouts{.statement_timeout = Duration(0),
                                                 .lock_timeout = Duration(0)};

// The text of sql/NAME.sql, without its opening comment.
std::string_view sql_named(const EmbeddedFiles& files, std::string_view name);

// A connection for our own queries. It opens at first use and again after a break. Members throw
// MeasureError where it cannot.
class ProbeConnection {
 public:
  using Rows = std::vector<db::Row>;

  // `set_up` runs on each new connection.
  explicit ProbeConnection(std::function<db::Connected()> connect,
                           std::vector<std::string> set_up = {})
      : connect_(std::move(connect)), set_up_(std::move(set_up)) {}

  db::Session& session();

  // Sends it a second time where the connection turns out to be broken, as after a restart.
  db::Result send(const std::string& sql, db::Parameters parameters = {});
  // The same, but a refusal throws too, as "could not PURPOSE: cause".
  Rows require(std::string_view purpose, const std::string& sql,
               std::initializer_list<db::Value> parameters = {});

  void close() { session_.reset(); }
  // In a fork, where closing the inherited connection could hit another descriptor.
  void abandon() { [[maybe_unused]] const db::Session* inherited = session_.release(); }

 private:
  std::function<db::Connected()> connect_;
  std::vector<std::string> set_up_;
  std::unique_ptr<db::Session> session_;
};

}  // namespace headroom::engines
