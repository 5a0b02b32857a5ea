#pragma once

#include <string>

#include "model/dialect.h"
#include "model/failure.h"

namespace headroom::odbc {

// The first error that a driver reported for a call.
struct Diagnostic {
  std::string state;    // SQLSTATE
  int native = 0;       // the engine's own number
  std::string message;  // one line, without the [vendor][driver] tags
};

// What an engine tells the session about itself and its driver.
struct Behaviour {
  // Decides how SQL is scanned for $n, and for the start and end of a transaction.
  Dialect dialect{};
  // The class of the engine's own errors. Where it answers `other`, the standard ones apply: 08xxx
  // is a lost connection; HYT00, HY008 and whatever a cancel causes are timeouts.
  FailureKind (*kind_of)(const Diagnostic&) = nullptr;
  // The engine's set-up gives the statement timeout to the server. Otherwise a watchdog cancels the
  // statement, since most drivers ignore ODBC's own timeout and none takes less than a second.
  bool server_limits_statements = false;
  // The driver would leave the round trip that prepares a statement for its first use.
  bool prepares_lazily = false;
  // Sends "42" as a BIGINT, for an engine that does not infer the types of parameters.
  bool binds_integers = true;
  // Sends text as NVARCHAR.
  bool binds_national_text = false;
  // The server names a prepared statement in the answer to its first execution. Where that fails,
  // FreeTDS 1.3 has no name, and fails every later one (its issue 680).
  bool prepares_while_executing = false;
};

}  // namespace headroom::odbc
