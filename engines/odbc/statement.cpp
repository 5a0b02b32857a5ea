#include "engines/odbc/statement.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace headroom::odbc {
namespace {

// SQL Server keeps a plan for each declared size, so all short text is declared alike.
constexpr std::size_t kShortText = 4000;

bool went_well(SQLRETURN code) { return SQL_SUCCEEDED(code) || code == SQL_NO_DATA; }

// Only where the number would read back the same: "007" is text.
bool read_integer(std::string_view text, std::int64_t& number) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  const bool is_padded = text != "0" && (text.starts_with('0') || text.starts_with("-0"));
  return error == std::errc() && stop == end && !is_padded;
}

std::string column_name(SQLHSTMT statement, SQLUSMALLINT column) {
  std::array<char, 512> name{};
  SQLSMALLINT length = 0;
  SQLColAttribute(statement, column, SQL_DESC_LABEL, name.data(), name.size(), &length, nullptr);
  return name.data();
}

}  // namespace

Statement::Statement(const Handle& connection, const Behaviour& behaviour, SqlText text)
    : handle_(Handle::for_statement(connection)),
      behaviour_(behaviour),
      text_(std::move(text)),
      bindings_(text_.markers.size()) {}

bool Statement::prepare() {
  is_prepared_ = SQL_SUCCEEDED(SQLPrepare(handle_.get(), as_argument(text_.sql), SQL_NTS));
  return is_prepared_;
}

bool Statement::describe() {
  SQLSMALLINT columns = 0;
  return SQL_SUCCEEDED(SQLNumResultCols(handle_.get(), &columns));
}

bool Statement::bind(db::Parameters parameters) {
  for (std::size_t marker = 0; marker < bindings_.size(); ++marker) {
    if (!bind_one(marker, parameters[text_.markers[marker]])) return false;
  }
  return true;
}

bool Statement::bind_one(std::size_t marker, const db::Value& value) {
  Binding& binding = bindings_[marker];
  if (!value) {
    binding.lengths[0] = SQL_NULL_DATA;
    return binding.bound_buffer || bind_buffer(marker, text_type(0), binding.text.data(), 1);
  }
  if (behaviour_.binds_integers && read_integer(*value, binding.number)) {
    binding.lengths[0] = sizeof binding.number;
    return bind_buffer(marker, SQL_BIGINT, &binding.number, sizeof binding.number);
  }
  binding.text = *value;
  binding.lengths[0] = std::ssize(binding.text);
  return bind_buffer(marker, text_type(value->size()), binding.text.data(),
                     binding.text.capacity() + 1);
}

bool Statement::bind_rows(std::span<const db::Row> rows) {
  row_statuses_.assign(rows.size(), SQL_PARAM_SUCCESS);
  if (!SQL_SUCCEEDED(
          SQLSetStmtAttr(handle_.get(), SQL_ATTR_PARAMSET_SIZE, as_attribute(rows.size()), 0))) {
    return false;
  }
  SQLSetStmtAttr(handle_.get(), SQL_ATTR_PARAM_STATUS_PTR, row_statuses_.data(), 0);
  for (std::size_t marker = 0; marker < bindings_.size(); ++marker) {
    const std::size_t column = text_.markers[marker];
    std::size_t width = 1;
    for (const db::Row& row : rows)
      width = std::max(width, row[column] ? row[column]->size() + 1 : 0);
    Binding& binding = bindings_[marker] = {.text = std::string(width * rows.size(), 0)};
    binding.lengths.assign(rows.size(), SQL_NULL_DATA);
    for (std::size_t n = 0; n < rows.size(); ++n) {
      const db::Value& value = rows[n][column];
      if (value)
        binding.lengths[n] = static_cast<SQLLEN>(value->copy(&binding.text[n * width], width));
    }
    if (!bind_buffer(marker, text_type(width - 1), binding.text.data(), width)) return false;
  }
  return true;
}

bool Statement::bind_buffer(std::size_t marker, SQLSMALLINT type, void* buffer, std::size_t width) {
  Binding& binding = bindings_[marker];
  if (binding.bound_type == type && binding.bound_buffer == buffer && width <= kShortText)
    return true;
  const bool is_integer = type == SQL_BIGINT;
  const std::size_t size = type == text_type(0) ? kShortText : width;
  if (!SQL_SUCCEEDED(SQLBindParameter(handle_.get(), static_cast<SQLUSMALLINT>(marker + 1),
                                      SQL_PARAM_INPUT, is_integer ? SQL_C_SBIGINT : SQL_C_CHAR,
                                      type, is_integer ? 0 : size, 0, buffer,
                                      static_cast<SQLLEN>(width), binding.lengths.data()))) {
    return false;
  }
  binding.bound_type = type;
  binding.bound_buffer = buffer;
  return true;
}

SQLSMALLINT Statement::text_type(std::size_t bytes) const {
  if (behaviour_.binds_national_text) return bytes > kShortText ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
  return bytes > kShortText ? SQL_LONGVARCHAR : SQL_VARCHAR;
}

bool Statement::execute(db::Fetch fetch, db::Result& result) {
  SQLRETURN code = is_prepared_ ? SQLExecute(handle_.get())
                                : SQLExecDirect(handle_.get(), as_argument(text_.sql), SQL_NTS);
  // Where only some rows of an array fail, the call itself succeeds.
  if (!went_well(code) || std::ranges::count(row_statuses_, SQL_PARAM_ERROR) > 0) return false;
  // No data means that no row was changed; later statements may still have results.
  if (code == SQL_NO_DATA) code = SQLMoreResults(handle_.get());
  while (SQL_SUCCEEDED(code)) {
    if (!read_result(fetch, result)) return false;
    code = SQLMoreResults(handle_.get());
    has_more_results_ |= SQL_SUCCEEDED(code);
  }
  has_succeeded_ |= code == SQL_NO_DATA;
  return code == SQL_NO_DATA;
}

void Statement::close() { SQLFreeStmt(handle_.get(), SQL_CLOSE); }

bool Statement::read_result(db::Fetch fetch, db::Result& result) {
  SQLSMALLINT columns = 0;
  if (!SQL_SUCCEEDED(SQLNumResultCols(handle_.get(), &columns))) return false;
  if (columns == 0) {
    SQLLEN changed = 0;
    SQLRowCount(handle_.get(), &changed);
    if (changed > 0) result = {.row_count = static_cast<std::uint64_t>(changed)};
    return true;
  }
  result = {};
  if (fetch == db::Fetch::rows) result.columns = column_names(columns);
  SQLRETURN code = SQL_SUCCESS;
  while (SQL_SUCCEEDED(code = SQLFetch(handle_.get()))) {
    ++result.row_count;
    if (fetch == db::Fetch::rows && !read_row(columns, result.rows.emplace_back())) return false;
  }
  return code == SQL_NO_DATA;
}

const std::vector<std::string>& Statement::column_names(SQLSMALLINT columns) {
  if (!is_prepared_ || has_more_results_ || std::ssize(names_) != columns) names_.clear();
  while (std::ssize(names_) < columns) {
    names_.push_back(column_name(handle_.get(), static_cast<SQLUSMALLINT>(names_.size() + 1)));
  }
  return names_;
}

bool Statement::read_row(SQLSMALLINT columns, db::Row& row) {
  row.resize(columns);
  for (SQLUSMALLINT column = 1; column <= columns; ++column) {
    if (!read_value(column, row[column - 1])) return false;
  }
  return true;
}

bool Statement::read_value(SQLUSMALLINT column, db::Value& value) {
  std::array<char, 8192> part;
  for (std::string text;;) {
    SQLLEN left = 0;
    const SQLRETURN code =
        SQLGetData(handle_.get(), column, SQL_C_CHAR, part.data(), part.size(), &left);
    if (!went_well(code)) return false;
    if (code != SQL_NO_DATA && left == SQL_NULL_DATA) return true;
    const bool is_last = code == SQL_NO_DATA || (left >= 0 && left < std::ssize(part));
    // A driver may end a part early, so as not to split a character.
    text.append(part.data(), is_last ? left : strnlen(part.data(), part.size() - 1));
    if (is_last) {
      value = std::move(text);
      return true;
    }
  }
}

}  // namespace headroom::odbc
