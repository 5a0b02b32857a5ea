#pragma once

#include <cstdlib>

namespace headroom::tests {

constexpr const char* kNoMysql = "MySQL's mysqld is not on the path: see scripts/install-mysql";

// Asks the programs themselves, so that a fault in our own search cannot skip a test.
inline bool has_mysql() {
  // NOLINTNEXTLINE(cert-env33-c): a fixed command
  static const bool has = std::system(R"(IFS=:; for folder in $PATH /usr/sbin; do
      "$folder/mysqld" --no-defaults --version; done 2>/dev/null | grep -qv MariaDB)") == 0;
  return has;
}

}  // namespace headroom::tests
