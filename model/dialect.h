#pragma once

#include <array>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace headroom {

// Whose SQL a server speaks, whichever driver reaches it. Code decides by by_dialect() or by a
// switch without a default, never by comparing, so the compiler lists what a new one must answer.
enum class Dialect { postgres, mariadb, mysql, sqlite, sqlserver };

template <class Answer>
constexpr Answer by_dialect(Dialect dialect, std::type_identity_t<Answer> postgres,
                            std::type_identity_t<Answer> mariadb,
                            std::type_identity_t<Answer> mysql, std::type_identity_t<Answer> sqlite,
                            std::type_identity_t<Answer> sqlserver) {
  switch (dialect) {
    case Dialect::postgres:
      return postgres;
    case Dialect::mariadb:
      return mariadb;
    case Dialect::mysql:
      return mysql;
    case Dialect::sqlite:
      return sqlite;
    case Dialect::sqlserver:
      return sqlserver;
  }
  throw std::logic_error("not a dialect");
}

// A row of a table that has a column of yes and no for each dialect.
constexpr bool holds_in(Dialect dialect, bool postgres, bool mariadb, bool mysql, bool sqlite,
                        bool sqlserver) {
  return by_dialect<bool>(dialect, postgres, mariadb, mysql, sqlite, sqlserver);
}

inline constexpr std::array kDialects{Dialect::postgres, Dialect::mariadb, Dialect::mysql,
                                      Dialect::sqlite, Dialect::sqlserver};

// As in --engine, in report.json, and for its folders in engines/ and schema/.
constexpr std::string_view name_of(Dialect dialect) {
  return by_dialect<std::string_view>(dialect, "postgres", "mariadb", "mysql", "sqlite",
                                      "sqlserver");
}

}  // namespace headroom
