#include "cli/live_store.h"

#include "base/error.h"
#include "cli/flags/server_flags.h"
#include "engines/mariadb/engine.h"
#include "engines/odbc/session.h"
#include "engines/postgres/live/store.h"
#include "engines/postgres/odbc_session.h"
#include "engines/sqlite/probes/live.h"
#include "engines/sqlserver/engine.h"

namespace headroom::cli {

std::unique_ptr<db::LiveStore> live_store_from(const Flags& flags) {
  const std::optional<std::string> url = flags.operand();
  if (url) flags.refuse({"from"}, "takes the place of the URL: give only one of them");
  if (!url && !flags.has("from")) {
    throw InputError("inspect needs a store. Usage: headroom inspect URL [FLAGS]");
  }
  if (!url) return sqlserver::inspect_saved(*flags.text("from"));
  if (constexpr std::string_view kScheme = "sqlite:"; url->starts_with(kScheme)) {
    return sqlite::inspect_file(url->substr(kScheme.size()));
  }
  if (const auto target = odbc_target(*url)) {
    switch (odbc::dialect_of_server(*target)) {
      case Dialect::postgres:
        return postgres::inspect_store(postgres::conninfo_of(*target));
      case Dialect::sqlite:
        return sqlite::inspect_target(*target);
      case Dialect::mariadb:
      case Dialect::mysql:
        return mariadb::inspect_store(*target);
      case Dialect::sqlserver:
        return sqlserver::inspect_store(*target);
    }
  }
  return postgres::inspect_store(postgres::parse_conninfo(*url, "the store"));
}

}  // namespace headroom::cli
