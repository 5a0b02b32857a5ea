#include "sql/files/dump_origin.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "model/traits.h"

namespace headroom {
namespace {

// The engines that can load it, with its own first. Either dump program serves either server, so
// only the server's version tells.
std::vector<Dialect> engines_for_dump(std::string_view comment) {
  if (comment == "-- PostgreSQL database dump") return {Dialect::postgres};
  if (!take(comment, "-- Server version\t")) return {};
  if (contains(comment, "MariaDB")) return {Dialect::mariadb};
  if (comment.starts_with("5.")) return {Dialect::mysql, Dialect::mariadb};
  return {Dialect::mysql};
}

}  // namespace

void refuse_foreign_dump(std::string_view comment, Dialect dialect, const Place& place) {
  const std::vector<Dialect> engines = engines_for_dump(trimmed(comment));
  if (engines.empty() || std::ranges::count(engines, dialect) > 0) return;
  place.fail(fmt::format(
      "this is a dump of {0}, and needs --engine {1} or a --target that is {0}. To load it into "
      "{2} "
      "all the same, remove this line",
      traits_of(engines.front()).product, name_of(engines.front()), traits_of(dialect).product));
}

}  // namespace headroom
