#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/probes.h"
#include "engines/postgres/live/read_only_connection.h"

namespace headroom::postgres {

// pg_stat_statements. It counts for the whole server, so it serves from whichever database has it.
class StatementView {
 public:
  // Where the store lacks it, this opens a second connection, to the database postgres.
  StatementView(ReadOnlyConnection& reader, bool is_loaded, const std::string& database,
                const std::string& login);

  // Empty where it cannot be read.
  std::vector<db::StatementCounters> read();
  // The times that it has dropped entries to make room. Empty where it does not tell.
  std::optional<double> evictions();
  // With the way out. Empty where every reading so far has worked.
  const std::string& why_not() const { return why_not_; }

 private:
  ReadOnlyConnection& reader() { return second_ ? *second_ : first_; }

  ReadOnlyConnection& first_;
  std::optional<ReadOnlyConnection> second_;
  ReadOnlyConnection::Blanks blanks_;
  std::string why_not_;
  bool counts_evictions_ = false;
};

}  // namespace headroom::postgres
