#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "model/catalog.h"
#include "model/finding.h"

namespace headroom {

struct Timeouts {
  double connect_ms = 0;
  double statement_ms = 0;
  double lock_ms = 0;  // below statement_ms, or it would never fire
};

// A script's SET of one timeout. A limit of 0 lifts it.
struct TimeoutSetting {
  bool is_for_locks = false;
  bool is_local = false;
  Duration limit{};
};

// A column that holds a key: the key's own, or a foreign key to it.
struct KeyHolder {
  const Table* table = nullptr;
  const Column* column = nullptr;
};

// An engine's SQL and words, for the code that knows no engine. Each engine fills one in, in
// engines/NAME/idiom.cpp. Names come quoted.
struct Idiom {
  std::string_view begin;
  std::string_view begin_writing;  // for a transaction that reads first
  std::string_view list_brackets;  // around a list of numbers that is one parameter
  std::string_view timeout_unit;   // of a bare number in a SET
  std::string (*set_timeout)(const TimeoutSetting& setting);
  // An aggregate over these columns that does not depend on the rows' order.
  std::string (*checksum)(const std::vector<std::string>& columns);
  // What a file of SQL starts with, given the changes in it.
  std::string (*file_opening)(std::string_view changes);

  // Patterns for the scheduler's authors, with {table} and {key} to fill in.
  std::string_view delete_batch;
  std::string_view lock_in_order;
  std::string_view row_address;  // for {key}, where the table has none
  std::string_view skip_locked;  // "Claim with ..."
  std::string_view try_lock;     // "... or use ... and move on"
  Snippet (*widen_key)(const Table& table, const Column& key,
                       const std::vector<KeyHolder>& holders);
  std::vector<Snippet> (*client_timeouts)(const Timeouts& timeouts);

  // Where an admin looks or what they set. Empty where there is nothing.
  std::string_view index_use_counter;
  std::string_view statement_count_limit;
  std::string_view longer_statement_texts;  // a sentence
  std::string_view moving_the_log;          // a sentence
};

extern const Idiom kPostgresIdiom;
extern const Idiom kMariadbIdiom;
extern const Idiom kMysqlIdiom;
extern const Idiom kSqliteIdiom;
extern const Idiom kSqlServerIdiom;

inline const Idiom& idiom_of(Dialect dialect) {
  return *by_dialect<const Idiom*>(dialect, &kPostgresIdiom, &kMariadbIdiom, &kMysqlIdiom,
                                   &kSqliteIdiom, &kSqlServerIdiom);
}

// Rounded up, for a client that takes whole seconds.
inline long long whole_seconds(double ms) { return (static_cast<long long>(ms) + 999) / 1000; }

}  // namespace headroom
