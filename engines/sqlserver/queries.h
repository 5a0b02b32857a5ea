#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "db/session.h"
#include "engines/sqlserver/results.h"

namespace headroom::sqlserver {

// The text of sql/NAME.sql.
std::string_view sql_file(std::string_view name);
// The same without its opening comment. Each carries /* headroom */, by which the others leave it
// out of what they report.
std::string query(std::string_view name);

using Connect = std::function<db::Connected()>;

// A connection for our own questions. It opens at first use and again after a break, and throws
// MeasureError where it cannot.
class Asker {
 public:
  explicit Asker(Connect connect) : connect_(std::move(connect)) {}

  db::Session& session();
  // The rows of sql/NAME.sql. Throws MeasureError.
  Rows ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  // A refusal is an answer too, with the grant that would lift it.
  Answer try_to_ask(std::string_view name, const std::string& sql);
  // The results in sql/collect/. They must not outlive this.
  Results results();

  // In a forked process, whose copy of the connection must be neither used nor closed.
  void abandon() { [[maybe_unused]] const db::Session* inherited = session_.release(); }

 private:
  Connect connect_;
  std::unique_ptr<db::Session> session_;
};

}  // namespace headroom::sqlserver
