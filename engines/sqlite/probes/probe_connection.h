#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "engines/common/probe_connection.h"
#include "engines/sqlite/log_lock.h"
#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// The text of sql/NAME.sql.
std::string query(std::string_view name);

// A session of our own on a file, which no ledger sees. Throws MeasureError.
class ProbeConnection {
 public:
  // Mode::frozen is for any store with a write-ahead log that is not ours. It is read under a
  // LogLock, and through the log from when a writer makes one.
  explicit ProbeConnection(Opening opening, const db::SessionOptions& options = {});
  ProbeConnection(const ProbeConnection&) = delete;
  ProbeConnection& operator=(const ProbeConnection&) = delete;

  db::Session& session() { return connection_.session(); }
  const Opening& opening() const { return opening_; }

  db::Result run(const std::string& sql, db::Parameters parameters);
  std::vector<db::Row> rows(const std::string& sql,
                            std::initializer_list<db::Value> parameters = {});
  std::string pragma(const std::string& name);

 private:
  db::Connected open();

  Opening opening_;
  db::SessionOptions options_;
  std::unique_ptr<LogLock> lock_;
  engines::ProbeConnection connection_{[this] { return open(); }};
};

// What the file and this connection's pragmas tell.
Server describe_server(ProbeConnection& reader);

}  // namespace headroom::sqlite
