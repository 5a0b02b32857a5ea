#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// Another form of one statement. All of it holds the user's literals, and none is stored.
namespace headroom {

// What takes the place of a stretch of a script, or of a function's definition.
struct Edit {
  std::string file;  // a script's path; empty for a function
  std::string original;
  std::size_t from = 0;
  std::size_t to = 0;
  std::string text;

  bool operator==(const Edit&) const = default;
};

// `original` with those of the edits that are of it. Of two that overlap, the later one is made.
std::string edited(const std::string& original, std::vector<Edit> edits);

struct Rewrite {
  // Empty where it does not fit that call's text.
  using OfACall = std::function<std::optional<std::string>(const std::string&)>;

  std::string before;
  std::string after;
  std::string sent;  // the Statement::sql whose calls run it
  std::vector<Edit> edits;
  // Null in a function, and where it only puts a statement that locks rows before the old one.
  std::shared_ptr<const OfACall> of_a_call;
  bool repeats = false;  // it does the old one's work only when called until nothing is left

  bool operator==(const Rewrite&) const = default;
};

std::vector<Edit> edits_of(const std::vector<Rewrite>& rewrites);

// What a call sends once the rewrites are made.
std::string rewritten_call(const std::string& sql, const std::vector<Rewrite>& rewrites);

// The statements that define the functions which the edits are of: as they were, and as edited.
struct FunctionSql {
  std::vector<std::string> before;
  std::vector<std::string> after;
};
FunctionSql function_sql(const std::vector<Edit>& edits);

}  // namespace headroom
