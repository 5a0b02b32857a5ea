#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engines/sqlserver/results/row.h"
#include "model/run.h"

// The named results that describe a store. Each is a query in sql/collect/, which we run ourselves
// or a DBA runs for us; what reads them cannot tell which.
namespace headroom::sqlserver {

// The first column of every result. It holds the result's name, so that a row can be placed
// without a header or a file name.
constexpr std::string_view kNameColumn = "result";

struct ResultKind {
  std::string_view name;
  std::vector<std::string> columns;  // after kNameColumn
  std::optional<Evidence> evidence;  // that it gives
  bool ends_in_text = false;         // its last column may hold any character
};

std::span<const ResultKind> result_kinds();

// The read-only script that gives all of them.
std::string collecting_script();
// The Extended Events session whose events `digest` reads.
std::string tracing_script();

// Exactly one of the two is set.
struct Answer {
  std::optional<Rows> rows;
  std::string why_not;
};

// Reads results by name, and remembers those that could not be had.
class Results {
 public:
  using Source = std::function<Answer(std::string_view name)>;
  explicit Results(Source source) : source_(std::move(source)) {}

  std::optional<Rows> read(std::string_view name);
  Rows read_or_none(std::string_view name) { return read(name).value_or(Rows()); }

  // For a result that came, but cannot be taken at its word.
  void distrust(std::string_view name, std::string why);
  std::vector<Unseen> unseen() const;

 private:
  Source source_;
  std::map<std::string, std::string, std::less<>> gaps_;
};

}  // namespace headroom::sqlserver
