#include "engines/postgres/queries.h"

#include <fmt/core.h>

#include "engines/postgres/session.h"
#include "model/embedded.h"

namespace headroom::postgres {

const EmbeddedFiles& probe_files();

std::string_view sql_text(std::string_view name) {
  std::string_view sql = probe_files().at(fmt::format("sql/{}.sql", name));
  while (sql.starts_with("--")) sql.remove_prefix(sql.find('\n') + 1);
  return sql;
}

std::string query(std::string_view name) { return marked(sql_text(name)); }

std::string marked(std::string_view sql) {
  const std::size_t word_end = std::min(sql.find_first_of(" \n"), sql.size());
  return fmt::format("{} {}{}", sql.substr(0, word_end), kOwnMark, sql.substr(word_end));
}

}  // namespace headroom::postgres
