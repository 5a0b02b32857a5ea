#include "schema/schema.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"

namespace headroom::schema {

const EmbeddedFiles& files();

namespace {

// Where its files are, best first. MySQL has only those in which it differs from MariaDB.
std::vector<std::string_view> folders_of(std::string_view engine) {
  if (engine == "mysql") return {engine, "mariadb"};
  return {engine};
}

}  // namespace

std::string sql(std::string_view engine, std::string_view name) {
  for (const std::string_view folder : folders_of(engine)) {
    const auto file = files().find(fmt::format("{}/{}.sql", folder, name));
    if (file != files().end()) return std::string(file->second);
  }
  throw InputError(fmt::format("the included schema has no '{}' for {}", name, engine));
}

std::vector<std::string> names_in(std::string_view engine, std::string_view folder) {
  const std::string prefix = fmt::format("{}/{}/", folders_of(engine).back(), folder);
  std::vector<std::string> names;
  for (const auto& [path, text] : files()) {
    if (!path.starts_with(prefix)) continue;
    names.emplace_back(path.substr(prefix.size(), path.rfind('.') - prefix.size()));
  }
  return names;
}

}  // namespace headroom::schema
