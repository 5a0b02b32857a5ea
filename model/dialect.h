#pragma once

#include <string_view>

namespace headroom {

// Whose SQL a server speaks, whichever driver reaches it.
enum class Dialect { postgres, mariadb, sqlite, sqlserver };

// As in --engine, in report.json, and for its folders in engines/ and schema/.
constexpr std::string_view name_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::mariadb:
      return "mariadb";
    case Dialect::sqlite:
      return "sqlite";
    case Dialect::sqlserver:
      return "sqlserver";
    default:
      return "postgres";
  }
}

}  // namespace headroom
