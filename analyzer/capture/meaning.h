#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/capture/slots.h"
#include "db/source.h"

// What a statement's values are for, as far as the words around them tell.
namespace headroom::capture {

struct Use {
  enum class Role { none, equals, bounds, sets, inserts, limits };

  Role role = Role::none;
  const db::SourceTable* table = nullptr;  // with `column`, for the roles that have one
  const db::SourceColumn* column = nullptr;
  int row = 0;  // the same for a statement's uses that are about one row
};

struct Meaning {
  struct Change {
    const db::SourceTable* table = nullptr;
    Write verb = Write::none;
    int rows = 1;  // that an INSERT lists
  };
  struct Join {
    Use left;
    Use right;
  };

  std::vector<Use> uses;  // by slot
  std::vector<Join> joins;
  // These three take in the functions that it calls.
  std::vector<Change> changes;
  std::set<const db::SourceTable*> tables;
  std::set<const db::SourceTable*>
      claimed;  // it picks their rows itself, and locks or changes them
  bool calls_function = false;

  bool does(Write verb, const db::SourceTable* table) const;
};

// The store's names. What it is given must outlive it.
class Names {
 public:
  Names(const std::vector<db::SourceTable>& tables, const Catalog& catalog,
        const std::set<std::string>& other_relations);

  // A partition finds its root. Null where there is none.
  const db::SourceTable* table(const std::string& schema, const std::string& name) const;
  const db::SourceTable* table_called(const std::string& sql_name) const;
  bool is_relation(const std::string& schema, const std::string& name) const;

  Meaning meaning_of(const Slotted& statement) const;
  // The name or number of the result's column that holds this one. Empty where there is none.
  std::string returned_as(const Slotted& statement, const db::SourceTable& table,
                          const std::string& column) const;

 private:
  class Reading;

  const Catalog& catalog_;
  const std::set<std::string>& other_relations_;
  std::multimap<std::string, std::pair<std::string, const db::SourceTable*>> tables_;  // by name
};

}  // namespace headroom::capture
