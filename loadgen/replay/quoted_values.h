#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "db/session.h"

// The values that a logged statement quotes, as literals or as parameters.
namespace headroom::loadgen {

// Those that its WHERE holds columns equal to, in one string. Empty where there are none.
std::string key_in(std::string_view sql, db::Parameters parameters);

// An INSERT ... VALUES.
struct Insertion {
  std::string table;  // as written
  // Of its first row, by column: the plain values. Expressions and NULLs are empty.
  std::map<std::string, std::optional<std::string>> values;
  bool has_one_row = true;
  bool may_meet_row = false;  // ON CONFLICT
};

// Where the statement names no columns, they are "1", "2" and so on.
std::optional<Insertion> insertion_in(std::string_view sql, db::Parameters parameters);

// The table, as written, from which it deletes rows. Empty where it deletes none.
std::string table_emptied_by(std::string_view sql);

}  // namespace headroom::loadgen
