#pragma once

#include <string>
#include <vector>

#include <sql.h>
#include <sqlext.h>

#include "engines/odbc/behaviour.h"

namespace headroom::odbc {

// Owns a connection or statement handle of the driver manager.
class Handle {
 public:
  // In the one environment of this process.
  static Handle for_connection();
  // Null where the connection can give none; every call on it then fails.
  static Handle for_statement(const Handle& connection);
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  SQLHANDLE get() const { return handle_; }
  // For a statement that went with its connection.
  void forget() { handle_ = nullptr; }
  // Why the last call failed.
  Diagnostic diagnostic() const { return diagnostics().front(); }
  // Every reason that the driver gave; never empty.
  std::vector<Diagnostic> diagnostics() const;

 private:
  Handle(SQLSMALLINT type, SQLHANDLE parent);

  SQLSMALLINT type_;
  SQLHANDLE handle_ = nullptr;
};

// ODBC declares the text that it only reads as writable bytes.
inline SQLCHAR* as_argument(const std::string& text) {
  return reinterpret_cast<SQLCHAR*>(const_cast<char*>(text.c_str()));
}

// It passes whole-number attributes in a pointer.
inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace headroom::odbc
