#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// The text of sql/NAME.sql.
std::string query(std::string_view name);

// A session of our own on a file, which no ledger sees. Throws MeasureError.
class Reader {
 public:
  explicit Reader(Opening opening, const db::SessionOptions& options = {});

  db::Session& session() { return *session_; }
  const Opening& opening() const { return opening_; }

  std::vector<db::Row> rows(const std::string& sql,
                            std::initializer_list<db::Value> parameters = {});
  std::string pragma(const std::string& name);

 private:
  Opening opening_;
  std::unique_ptr<db::Session> session_;
};

// What the file and this connection's pragmas tell.
Server describe_server(Reader& reader);

}  // namespace headroom::sqlite
