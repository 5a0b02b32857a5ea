#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/capture/forms.h"
#include "model/capture/capture.h"

namespace headroom::capture {

// What all scripts of one capture are written from.
struct Knowledge {
  const Traffic& traffic;
  const Names& names;
  const Forms& forms;
  const SampledStore& store;
  const Watched& watched;
  Vocabulary& vocabulary;
  std::map<std::string, std::string> value_names;  // by private value
  std::map<std::string, NamedValue> values;        // by name; `token` is still the real value

  // Null where the table's rows were not read.
  const TableShape* shape_of(const db::SourceTable* table) const;
  const ColumnShape* shape_of(const Use& use) const;
  // The store has it among that column's common values or, with no column, among any.
  bool is_listed(const std::string& value, const Use& use = {}) const;
};

// Writes the commands that give one script's variables values which need no row of the store.
class ValueSources {
 public:
  explicit ValueSources(Knowledge& known) : known_(known) {}

  // ":name", after the column where there is one.
  std::string new_variable(const Use& use);
  void add(std::string command) { commands_.push_back(std::move(command)); }
  const std::vector<std::string>& commands() const { return commands_; }

  // A value that is the same in every call: a literal where it is public, or else a variable.
  std::string constant(const db::Value& value, bool is_number, const Use& use);
  // Empty where it is no time.
  std::optional<std::string> clock(const db::Value& value, const SlotValues& seen, const Use& use);
  std::string new_key(const std::string& value, const Use& use);
  // So that a \choose can list them.
  bool are_few(const SlotValues& seen, const Use& use) const;
  // One like those that were seen.
  std::string varying(const db::Value& value, bool is_number, const SlotValues& seen,
                      const Use& use);
  // For an unknown value that no column gives away. `cast` is its type, where the text has one.
  std::string guess(const std::string& cast, bool is_parameter);

 private:
  std::string define(const Use& use, std::string_view command, std::string_view arguments);
  std::string named(const std::string& value, const Use& use);
  std::string document(const std::string& value, const Use& use);
  std::optional<std::string> in_its_own_syntax(const std::string& value);
  std::string made_up(const std::string& value, const Use& use);

  Knowledge& known_;
  std::set<std::string> names_;
  std::vector<std::string> commands_;
};

inline bool is_variable(const std::string& argument) { return argument.starts_with(':'); }

}  // namespace headroom::capture
