#include "schema/schema.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"

namespace headroom::schema {

const EmbeddedFiles& files();

std::string sql(std::string_view engine, std::string_view name) {
  const auto file = files().find(fmt::format("{}/{}.sql", engine, name));
  if (file == files().end()) {
    throw InputError(fmt::format("the included schema has no '{}' for {}", name, engine));
  }
  return std::string(file->second);
}

std::vector<std::string> names_in(std::string_view engine, std::string_view folder) {
  const std::string prefix = fmt::format("{}/{}/", engine, folder);
  std::vector<std::string> names;
  for (const auto& [path, text] : files()) {
    if (!path.starts_with(prefix)) continue;
    names.emplace_back(path.substr(prefix.size(), path.rfind('.') - prefix.size()));
  }
  return names;
}

}  // namespace headroom::schema
