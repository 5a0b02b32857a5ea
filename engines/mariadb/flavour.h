#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/dialect.h"

namespace headroom::mariadb {

// Where MariaDB and MySQL differ. The rest of this folder serves both.
struct Flavour {
  Dialect dialect{};
  std::array<int, 3> oldest_for_a_load{};
  std::array<int, 3> oldest_to_inspect{};

  // max_statement_time, and SET STATEMENT. MySQL's max_execution_time limits only a SELECT.
  bool limits_any_statement = false;
  bool compound_statements = false;  // BEGIN NOT ATOMIC, outside a routine
  bool conditional_ddl = false;      // ALTER TABLE takes IF EXISTS and WAIT
  bool database_comments = false;
  bool parameter_arrays = false;
  bool logs_pages = false;                // its slow log has pages, and the rows that were written
  bool counts_pushed_conditions = false;  // the index entries that InnoDB tests and drops by itself
  bool analyzes_writes = false;           // ANALYZE runs any statement, and gives its plan as JSON
  bool caches_table_sizes = false;        // information_schema shows them up to a day old

  std::string_view counting_index_use;  // a sentence on how to turn that on

  std::string product() const;
};

const Flavour& flavour_of(Dialect dialect);

// Throws MeasureError unless `version`, as the server gives it, is this flavour's from `oldest` on.
void require_version(const std::string& version, const Flavour& flavour,
                     const std::array<int, 3>& oldest, std::string_view purpose);

}  // namespace headroom::mariadb
