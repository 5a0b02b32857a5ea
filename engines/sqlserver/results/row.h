#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/session.h"

namespace headroom::sqlserver {

// What the rows of one result share.
struct Heading {
  std::string origin;  // a file, or a query
  std::vector<std::string> columns;
  bool saved = false;  // by a person's tool, so numbers may be in any locale
};

// One row of a result, read by column name, whether the server sent it or a DBA saved it. Every
// member throws InputError, with the row's place, for a value that does not fit.
class Row {
 public:
  Row(std::shared_ptr<const Heading> heading, db::Row values, std::uint64_t line)
      : heading_(std::move(heading)), values_(std::move(values)), line_(line) {}

  bool has(std::string_view column) const;
  bool is_saved() const { return heading_->saved; }
  bool is_cut() const { return is_cut_; }  // its statement_text lacks its end

  std::string text(std::string_view column) const;  // empty for NULL
  std::string name(std::string_view column) const;  // must not be NULL
  // In a saved row, 1.234 and 1,234 are both 1234 to whole(), and both a fraction to number().
  std::optional<double> whole(std::string_view column) const;
  std::optional<double> number(std::string_view column) const;
  double count(std::string_view column) const;                 // never negative; 0 for NULL
  std::optional<double> share(std::string_view column) const;  // of a percentage, from 0 to 1
  bool flag(std::string_view column) const;                    // false for NULL
  // These refuse NULL, where a 0 in its place would speak for the server.
  double needed_count(std::string_view column) const;
  double needed_number(std::string_view column) const;

  [[noreturn]] void refuse(std::string_view column, std::string_view expected) const;

  bool operator==(const Row& other) const { return values_ == other.values_; }

 private:
  friend bool mark_cut_text(std::vector<Row>& rows);

  const db::Value& value(std::string_view column) const;
  std::optional<double> parse(std::string_view column, bool is_whole) const;

  std::shared_ptr<const Heading> heading_;
  db::Row values_;
  std::uint64_t line_;
  bool is_cut_ = false;
};

using Rows = std::vector<Row>;

constexpr std::string_view kHowNotToCut =
    "Save the results with sqlcmd, or raise SSMS's limit under Query Options, Results, Text.";

// SSMS's Results to File cuts every value at 256 characters. Returns whether it did so to some
// statement of these. Throws InputError where it cut a list of columns, or a filter.
bool mark_cut_text(Rows& rows);

// The server's answer to the query of that name.
Rows rows_of(db::Result result, std::string_view query);

}  // namespace headroom::sqlserver
