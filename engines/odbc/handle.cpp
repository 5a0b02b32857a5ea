#include "engines/odbc/handle.h"

#include <array>

#include "base/text.h"

namespace headroom::odbc {
namespace {

// Never freed: drivers stay loaded, and sessions may end as late as the process.
SQLHANDLE environment() {
  static SQLHANDLE shared = [] {
    SQLHANDLE made = nullptr;
    SQLAllocHandle(SQL_HANDLE_ENV, nullptr, &made);
    SQLSetEnvAttr(made, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    return made;
  }();
  return shared;
}

// The lines after the first can quote the user's data.
std::string headline(std::string_view message) {
  message = trimmed(message.substr(0, message.find('\n')));
  while (message.starts_with('[') && message.find(']') != std::string::npos) {
    message.remove_prefix(message.find(']') + 1);
  }
  for (const std::string_view severity : {"ERROR:", "FATAL:"}) {
    if (message.starts_with(severity)) message.remove_prefix(severity.size());
  }
  if (message.ends_with(';')) message.remove_suffix(1);
  return on_one_line(message);
}

}  // namespace

Handle::Handle(SQLSMALLINT type, SQLHANDLE parent) : type_(type) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(type, parent, &handle_))) handle_ = nullptr;
}

Handle Handle::for_connection() { return {SQL_HANDLE_DBC, environment()}; }

Handle Handle::for_statement(const Handle& connection) {
  return {SQL_HANDLE_STMT, connection.get()};
}

Handle::~Handle() {
  if (handle_) SQLFreeHandle(type_, handle_);
}

std::vector<Diagnostic> Handle::diagnostics() const {
  if (!handle_) return {{.state = "08003", .message = "the connection is closed"}};
  std::vector<Diagnostic> errors;
  Diagnostic first{.state = "HY000", .message = "the ODBC driver gave no reason"};
  std::array<char, SQL_SQLSTATE_SIZE + 1> state{};
  std::array<char, 1024> message{};
  SQLINTEGER native = 0;
  SQLSMALLINT length = 0;
  for (SQLSMALLINT record = 1; SQL_SUCCEEDED(
           SQLGetDiagRec(type_, handle_, record, reinterpret_cast<SQLCHAR*>(state.data()), &native,
                         reinterpret_cast<SQLCHAR*>(message.data()), message.size(), &length));
       ++record) {
    Diagnostic found{state.data(), native, headline(message.data())};
    const bool is_warning = found.state.starts_with("01") || found.state.starts_with("00");
    if (!is_warning) {
      errors.push_back(std::move(found));
    } else if (record == 1) {
      first = std::move(found);
    }
  }
  if (errors.empty()) errors.push_back(std::move(first));
  return errors;
}

}  // namespace headroom::odbc
