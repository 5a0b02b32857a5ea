#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"

namespace headroom::odbc {

// What SQL does to the session's transaction, as far as its text tells.
struct TransactionEffect {
  bool opens = false;        // somewhere
  bool ends_closed = false;  // the last word on the matter is COMMIT or ROLLBACK
  bool only_closes = false;

  bool leaves_open(bool was_open, bool succeeded) const {
    return succeeded ? (was_open || opens) && !ends_closed : (was_open || opens) && !only_closes;
  }
};

// SQL as a driver takes it.
struct SqlText {
  std::string sql;                   // with ? for each $n
  std::vector<std::size_t> markers;  // for each ?, the index of its parameter
  TransactionEffect transaction;
};

// Without parameters a $n stays as it is, for it belongs to a function or a PREPARE.
SqlText translate(std::string_view sql, Dialect dialect, bool has_parameters);

}  // namespace headroom::odbc
