#pragma once

#include <memory>
#include <string>
#include <vector>

#include "db/session.h"
#include "engines/odbc/behaviour.h"
#include "engines/odbc/connection_string.h"

namespace headroom::odbc {

// The session for every ODBC driver. The connection stays in autocommit, and callers send their own
// BEGIN and COMMIT. All text is UTF-8, so the engine's connection string must ask its driver for
// that. An engine that knows better derives from it.
class Session : public db::Session {
 public:
  Session(const Behaviour& behaviour, const db::SessionOptions& options);
  ~Session() override;

  // Heeds the connect timeout and the proxy's port. Call it once, before all else.
  std::optional<Failure> open(ConnectionString target);

  db::Result execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                     db::Fetch fetch) override;
  void prepare(std::size_t slot, const std::string& sql) override;
  db::Result execute_many(const std::string& sql, std::span<const db::Row> rows) override;
  // Reads every result and gives the last, passing over a count of no rows.
  db::Result run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) override;
  std::optional<Failure> check(const std::string& sql) override;
  // Takes COPY's text format, and inserts it with parameter arrays in one transaction.
  db::Result bulk_load(const std::string& sql,
                       const std::function<bool(std::string&)>& next) override;

  void publish_counters() override {}
  void cancel() final;
  // From the text that was sent. After a failure it errs towards true, and ROLLBACK always ends it.
  bool in_transaction() const override;
  bool broken() const override;

  std::string engine_name() const;  // as the server gives it: "MariaDB"
  std::string driver_name() const;  // "libmaodbc.so 03.01.0015"

 protected:
  // Stops the statement under way, from another thread. By default, with SQLCancel.
  virtual void interrupt();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Opens the session, then runs each statement of `set_up`, such as those that set timeouts.
db::Connected connect(std::unique_ptr<Session> session, const ConnectionString& target,
                      const std::vector<std::string>& set_up = {});

// Asks the server what it is. Throws InputError or MeasureError.
Dialect dialect_of_server(const ConnectionString& target);

}  // namespace headroom::odbc
