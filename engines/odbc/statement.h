#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/session.h"
#include "engines/odbc/handle.h"
#include "engines/odbc/sql_text.h"

namespace headroom::odbc {

// A statement handle with the buffers that are bound to it. Where a call gives false, diagnostic()
// says why.
class Statement {
 public:
  Statement(const Handle& connection, const Behaviour& behaviour, SqlText text);

  Handle& handle() { return handle_; }
  const SqlText& text() const { return text_; }
  Diagnostic diagnostic() const { return handle_.diagnostic(); }
  bool has_succeeded() const { return has_succeeded_; }

  bool prepare();
  // Makes a driver that prepares lazily do it now.
  bool describe();

  // Both need a parameter for every marker. Rows are sent as text.
  bool bind(db::Parameters parameters);
  bool bind_rows(std::span<const db::Row> rows);

  // Runs it, prepared or not, and reads every result.
  bool execute(db::Fetch fetch, db::Result& result);
  // Drops whatever a failure left unread.
  void close();

 private:
  struct Binding {
    std::string text;
    std::int64_t number = 0;
    std::vector<SQLLEN> lengths{0};  // one for each row
    // As last told to the driver. Some prepare anew whenever they are told.
    SQLSMALLINT bound_type = SQL_UNKNOWN_TYPE;
    const void* bound_buffer = nullptr;
  };

  bool bind_one(std::size_t marker, const db::Value& value);
  bool bind_buffer(std::size_t marker, SQLSMALLINT type, void* buffer, std::size_t width);
  SQLSMALLINT text_type(std::size_t bytes) const;
  bool read_result(db::Fetch fetch, db::Result& result);
  // Asked for once, where the statement is prepared and has one result.
  const std::vector<std::string>& column_names(SQLSMALLINT columns);
  bool read_row(SQLSMALLINT columns, db::Row& row);
  bool read_value(SQLUSMALLINT column, db::Value& value);

  Handle handle_;
  const Behaviour& behaviour_;
  SqlText text_;
  bool is_prepared_ = false;
  bool has_succeeded_ = false;
  bool has_more_results_ = false;
  std::vector<std::string> names_;
  std::vector<Binding> bindings_;
  std::vector<SQLUSMALLINT> row_statuses_;
};

}  // namespace headroom::odbc
