#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "engines/mariadb/flavour.h"
#include "engines/mariadb/named_statements.h"
#include "engines/odbc/session.h"

namespace headroom::mariadb {

// What MariaDB's driver does not do by itself: any statement, several in one text, and a cancel
// that is safe from another thread.
class Session : public odbc::Session {
 public:
  Session(odbc::ConnectionString target, const Flavour& flavour, const db::SessionOptions& options);

  // Opens it, and gives the server its timeouts and any further settings, as "name = value".
  static db::Connected connect(std::unique_ptr<Session> session,
                               std::vector<std::string> settings = {});

  db::Result execute(std::size_t slot, const std::string& sql, db::Parameters parameters,
                     db::Fetch fetch) override;
  void prepare(std::size_t slot, const std::string& sql) override;
  db::Result execute_many(const std::string& sql, std::span<const db::Row> rows) override;
  std::optional<Failure> check(const std::string& sql) override;
  db::Result run(const std::string& sql, db::Parameters parameters, db::Fetch fetch) override;

 protected:
  virtual db::Result run_one(const std::string& sql, db::Parameters parameters, db::Fetch fetch);
  void interrupt() override;
  const Flavour& flavour() const { return flavour_; }

 private:
  // Of a statement in a slot.
  struct Form {
    std::optional<std::string> shield;
    bool is_preparable = true;
  };

  Form form_of(const std::string& sql) const;
  db::Result run_unpreparable(const std::string& sql, db::Parameters parameters, db::Fetch fetch);

  const Flavour& flavour_;
  odbc::ConnectionString target_;
  db::SessionOptions options_;
  std::string id_;
  std::atomic<std::uint64_t> calls_ = 1;
  std::uint64_t interrupted_call_ = 0;
  Clock::time_point interrupted_at_;   // first, for that call
  std::map<std::size_t, Form> forms_;  // by slot
  NamedStatements named_;
};

// `name`
std::string identifier(std::string_view name);

}  // namespace headroom::mariadb
