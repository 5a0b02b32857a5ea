#pragma once

#include <string>
#include <vector>

#include "advisors/rewrites/pattern.h"
#include "model/proposal.h"

// Where the user wrote a statement, and the options that put another form there.
namespace headroom::advisors::rewrites {

struct Place {
  std::string sql;  // as a whole statement, with a script's variables
  Edit edit;        // without its text; `to` is 0 where we have no file or function of it
  // In PL/pgSQL: what stands for the SELECT that `sql` starts with, and the INTO that it lacks.
  std::optional<std::string> verb;
  std::string into;
  bool in_plpgsql = false;

  Edit edit_to(const std::string& other_sql) const;
};

// In their order. None where the text holds a password, which no file of ours may.
std::vector<Place> places_in(const ScriptText& script, Dialect dialect);
std::vector<Place> places_in(const Definition& function);

// Where the statement is written: at least one place, with its text as we saw it.
std::vector<Place> places_of(const Statement& statement, const Run& run);

// For a report: without values, unless the user asked for them.
std::string shown(const std::string& sql, Dialect dialect);

// An option for each form of the statement that is written at `places`, and for each index that the
// form may need. `sent` is the statement that leads to it. A form with no SQL has no change.
std::vector<Option> options_for(const std::vector<Pattern*>& patterns,
                                const std::vector<Place>& places, const Statement& sent,
                                const Run& run);

}  // namespace headroom::advisors::rewrites
