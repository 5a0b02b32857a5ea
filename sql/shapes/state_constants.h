#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "model/run.h"
#include "sql/tokens.h"

namespace headroom::shapes {

// Tells states, which may stay in a Shape and so enter a partial index or a report, from keys and
// names, which are private and change with the data. docs/rules/indexes.md has the rule. A doubtful
// column is no state: as an index key it serves nearly as well.
class States {
 public:
  // Knows only the columns that the schema closes. The catalog must outlive it.
  explicit States(const Catalog& catalog) : catalog_(catalog) {}

  // Show it each statement of the load. `shape` is of `sql`, and still has its literals.
  void learn(std::string_view sql, const Shape& shape);
  // The same from a shape that has been through keep_in(), whose constants are therefore states.
  void recall(const Shape& shape);

  // Clears the other constants, and removes the expressions that hold one.
  void keep_in(Shape& shape) const;
  void keep_in(Access& access) const;

 private:
  struct Use {
    bool is_updated = false;
    bool moves = false;      // one statement picks rows by a value and gives them another
    bool is_vacant = false;  // at times it is null or empty, as an owner is before a claim
    std::set<std::string> assigned;
    std::set<std::string> picked;  // by a statement that locks or changes the rows
  };

  enum class Kind { key, counter, moved, closed };

  void learn_update(std::string_view sql, const Access& update, const Shape& shape);
  Kind kind_of(const Relation& name, const std::string& column_name) const;
  static bool is_state(Kind kind, std::string_view literal);
  bool holds_only_states(const Relation& name, const std::string& expression) const;
  void keep_in(const Relation& table, std::vector<Filter>& filters) const;

  const Catalog& catalog_;
  std::map<std::pair<Relation, std::string>, Use> uses_;
};

// With what the shapes of these statements show to be states.
States states_in(const std::vector<Statement>& statements, const Catalog& catalog);

// The literal says how to take a value apart: a JSON key or path, a unit, a language, a length, a
// separator. Or it is a small number to compute with.
bool is_structure(Tokens tokens, std::size_t at);

// Every literal in the expression is a JSON key, a unit such as date_trunc's, or says nothing.
bool holds_no_data(const std::string& expression);

}  // namespace headroom::shapes
