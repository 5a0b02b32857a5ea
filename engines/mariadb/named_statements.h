#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "db/session.h"
#include "sql/tokens.h"

namespace headroom::mariadb {

// What one session has made with SQL's PREPARE, so that an EXECUTE can be seen through.
class NamedStatements {
 public:
  using Ask = std::function<db::Result(const std::string& sql)>;

  // Call it after each statement that the server took. `ask` runs a query in that session.
  void note(Tokens tokens, const Ask& ask);
  // Empty unless the tokens are the EXECUTE of a statement that was noted.
  std::optional<std::string> run_by(Tokens tokens) const;

 private:
  std::map<std::string, std::string> texts_;
};

}  // namespace headroom::mariadb
