#include "engines/postgres/probes/queries.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "engines/common/probe_connection.h"
#include "engines/postgres/session.h"

namespace headroom::postgres {

const EmbeddedFiles& probe_files();

std::string_view sql_text(std::string_view name) { return engines::sql_named(probe_files(), name); }

std::string query(std::string_view name) { return marked(sql_text(name)); }

std::string marked(std::string_view sql) {
  const std::size_t word_end = std::min(sql.find_first_of(" \n"), sql.size());
  return fmt::format("{} {}{}", sql.substr(0, word_end), kOwnMark, sql.substr(word_end));
}

}  // namespace headroom::postgres
