#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "db/session.h"
#include "sql/tokens.h"

namespace headroom::capture {

// Starts a value that no evidence showed. What follows only tells one from another.
constexpr char kUnknown = '\x01';
inline bool is_unknown(const db::Value& value) { return value && value->starts_with(kUnknown); }

// A place where a statement takes a value: a literal, a parameter, or a list of literals.
struct Slot {
  enum class List { none, items, array };

  std::size_t from = 0;  // tokens; a list's last cast is outside
  std::size_t to = 0;
  std::size_t parameter = 0;  // its number; 0 for literals
  bool is_number = false;     // written without quotes
  List list = List::none;
  std::vector<db::Value> values;
};

// It points into the SQL.
struct Slotted {
  std::vector<Token> tokens;
  std::vector<Slot> slots;
};

Slotted slots_in(std::string_view sql, db::Parameters parameters);

// Of an array of one dimension. Empty for anything else.
std::optional<std::vector<db::Value>> elements_of(std::string_view text);

// The position after any casts that start at `at`.
std::size_t past_casts(Tokens tokens, std::size_t at);

// With each parameter as a literal, and without comments.
std::string with_values(const Slotted& statement, db::Parameters parameters);

// The statements of a compound one.
std::vector<Tokens> parts_of(Tokens tokens);

}  // namespace headroom::capture
