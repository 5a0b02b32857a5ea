#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "engines/sqlite/log_lock.h"
#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// The text of sql/NAME.sql.
std::string query(std::string_view name);

// A session of our own on a file, which no ledger sees. Throws MeasureError.
class Reader {
 public:
  // Mode::frozen is for any store with a write-ahead log that is not ours. It is read under a
  // LogLock, and through the log from when a writer makes one.
  explicit Reader(Opening opening, const db::SessionOptions& options = {});

  db::Session& session() { return *session_; }
  const Opening& opening() const { return opening_; }

  db::Result run(const std::string& sql, db::Parameters parameters);
  std::vector<db::Row> rows(const std::string& sql,
                            std::initializer_list<db::Value> parameters = {});
  std::string pragma(const std::string& name);

 private:
  void open();

  Opening opening_;
  db::SessionOptions options_;
  std::unique_ptr<LogLock> lock_;
  std::unique_ptr<db::Session> session_;
};

// What the file and this connection's pragmas tell.
Server describe_server(Reader& reader);

}  // namespace headroom::sqlite
