#pragma once

#include "model/dialect.h"

namespace headroom {

enum class Commands {
  psql,        // a backslash, anywhere
  words,       // DELIMITER, SOURCE or a backslash, at the start of a line
  line_start,  // the mark or !!, at the start of a line
};

// What an engine's own client does with a file before the server sees it.
struct SqlClient {
  Commands commands;
  char mark;
  bool dumps_accounts;  // its dumps hold grants and definers, which name accounts that we lack
};

constexpr SqlClient client_of(Dialect dialect) {
  return by_dialect<SqlClient>(dialect, {Commands::psql, '\\', true}, {Commands::words, '\\', true},
                               {Commands::words, '\\', true}, {Commands::line_start, '.', false},
                               {Commands::line_start, ':', false});
}

}  // namespace headroom
