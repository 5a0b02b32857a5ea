#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "db/session.h"
#include "loadgen/stand_in/rows.h"

namespace headroom::capture {

// Throws MeasureError.
ServerClock clock_of(db::Session& session);

// Sends the SQL that builds a stand-in. Each member throws Interrupted after a stop request, and
// MeasureError where the connection is lost.
class Builder {
 public:
  Builder(db::Session& session, std::stop_token stop) : session_(session), stop_(std::move(stop)) {}

  // Empty, or why the server refused.
  std::string attempt(const std::string& sql);
  // The rows of sql/NAME.sql.
  std::vector<db::Row> ask(std::string_view name, std::initializer_list<db::Value> parameters = {});
  double pages_of(const std::string& relation);

  // Which of a table's rows to load, and what to put between them.
  struct Loading {
    bool late = false;
    double rows_in_a_page = 0;  // with it, fillers bring the heap to `pages`
    double pages = 0;
    double dead_rows = 0;  // of the fillers
  };
  // Empty, or why the server refused.
  std::string load(const TableRows& rows, const Loading& loading);

  // Marks the rows that only take up room: 1 for those that a vacuum is to free, 2 for the dead.
  static constexpr const char* kFiller = "headroom_filler";
  static std::string columns_of(const TableShape& table);

 private:
  std::string refusal_in(const db::Result& result) const;

  db::Session& session_;
  std::stop_token stop_;
};

}  // namespace headroom::capture
