#include "engines/postgres/roles.h"

#include "db/require.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

class PostgresRoles final : public db::Roles {
 public:
  explicit PostgresRoles(std::string password) : password_(std::move(password)) {}

  void create_missing(db::Session& session, const std::string& sql) override {
    send_with_roles(session, sql, "undo");
  }

  void send_if_possible(db::Session& session, const std::string& sql) override {
    send_with_roles(session, sql, "keep");
  }

  void admit(db::Session& session, const std::string& role) override {
    const std::string purpose = "let the role " + role + " log in";
    db::require(session, purpose, query("role_arguments"),
                {role, password_, role == db::kOrdinaryRole ? "owner" : "as granted", kLoginGroup});
    db::require(session, purpose, query("role_admit"));
  }

 private:
  // In a transaction that has failed these fail too, and the caller's own statement says why.
  static void send_with_roles(db::Session& session, const std::string& sql, const char* ending) {
    const db::Row arguments{sql, ending, "", ""};
    session.run(query("role_arguments"), arguments, db::Fetch::count);
    session.run(query("role_statement"), {}, db::Fetch::count);
  }

  std::string password_;
};

}  // namespace

std::unique_ptr<db::Roles> make_roles(std::string password) {
  return std::make_unique<PostgresRoles>(std::move(password));
}

}  // namespace headroom::postgres
