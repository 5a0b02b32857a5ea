#include "engines/mariadb/flavour.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/scanning.h"
#include "model/traits.h"

namespace headroom::mariadb {
namespace {

constexpr Flavour kMariadb{
    .dialect = Dialect::mariadb,
    .oldest_for_a_load = {10, 6, 0},  // the first with SKIP LOCKED and JSON_TABLE
    .limits_any_statement = true,
    .compound_statements = true,
    .conditional_ddl = true,
    .database_comments = true,
    .parameter_arrays = true,
    .logs_pages = true,
    .counts_pushed_conditions = true,
    .analyzes_writes = true,
    .counting_index_use = "SET GLOBAL userstat = 1 starts that without a restart."};

constexpr Flavour kMysql{
    .dialect = Dialect::mysql,
    .oldest_for_a_load = {8, 0, 31},  // the first with EXCEPT
    .oldest_to_inspect = {8, 0, 17},  // the first with MEMBER OF, which our SQL uses
    .caches_table_sizes = true,
    .counting_index_use =
        "That takes performance_schema = ON, and GRANT SELECT ON performance_schema.*."};

}  // namespace

std::string Flavour::product() const { return std::string(traits_of(dialect).product); }

const Flavour& flavour_of(Dialect dialect) {
  const auto* flavour =
      by_dialect<const Flavour*>(dialect, nullptr, &kMariadb, &kMysql, nullptr, nullptr);
  if (!flavour) {
    throw MeasureError(
        fmt::format("the server is {}, and not MariaDB or MySQL", traits_of(dialect).product));
  }
  return *flavour;
}

void require_version(const std::string& version, const Flavour& flavour,
                     const std::array<int, 3>& oldest, std::string_view purpose) {
  std::array<int, 3> number{};
  std::string_view rest = version;
  for (int& part : number) part = std::atoi(std::string(take_until(rest, ".")).c_str());
  if (contains(version, "MariaDB") == (&flavour == &kMariadb) && number >= oldest) return;
  throw MeasureError(fmt::format("the server is version {}, and {} needs {} {} or later", version,
                                 purpose, flavour.product(), fmt::join(oldest, ".")));
}

}  // namespace headroom::mariadb
