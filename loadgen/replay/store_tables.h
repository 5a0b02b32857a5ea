#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/session.h"

namespace headroom::loadgen {

// What it takes to look for a log's rows in a table of the store.
struct StoreTable {
  std::string name;  // fit for SQL
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> unique_keys;
  std::string serial;    // the column, among those keys, that a sequence fills; may be empty
  std::string sequence;  // its name, as a literal
  std::map<std::string, StoreTable*> parents;  // by the column that quotes the parent's `serial`
  bool loses_rows = false;                     // with a parent's, or by a statement of the log
};

// Reads each table when it is first asked for. Throws MeasureError.
class StoreTables {
 public:
  using Key = std::map<std::string, std::string>;  // values by column

  explicit StoreTables(db::Session& session) : session_(session) {}

  // By a name as a statement has it. Null where there is none.
  StoreTable* find(const std::string& written);
  // Empty where the server cannot tell.
  std::optional<bool> has_row(const StoreTable& table, const Key& key);
  std::int64_t highest_serial(const StoreTable& table);
  // Has the sequence give `key` next, unless it has not got that far.
  void rewind(const StoreTable& table, std::int64_t key);

 private:
  void read(StoreTable& table);

  db::Session& session_;
  std::map<std::string, StoreTable> tables_;  // by name
  std::map<std::string, StoreTable*> found_;  // as written
};

}  // namespace headroom::loadgen
