#include "engines/postgres/server/locale.h"

#include <algorithm>
#include <clocale>

namespace headroom::postgres {
namespace {

bool is_installed(const std::string& name) {
  const locale_t locale = newlocale(LC_ALL_MASK, name.c_str(), nullptr);
  if (locale) freelocale(locale);
  return locale != nullptr;
}

}  // namespace

std::vector<std::string> initdb_flags_for(const std::string& locale) {
  // It comes with the C library, and PostgreSQL takes only "C" and "POSIX" for C.
  const std::string usual = is_installed("C.UTF-8") ? "--locale=C.UTF-8" : "--locale=en_US.UTF-8";
  if (locale.empty()) return {usual};
  const std::string language = locale.substr(0, locale.find_first_of(".@"));
  if (language == "C" || language == "POSIX") return {"--locale=" + locale};
  // Our clusters are in UTF-8, whatever the encoding that the name ends in.
  if (is_installed(language + ".UTF-8")) return {"--locale=" + language + ".UTF-8"};
  std::string tag = language;
  std::ranges::replace(tag, '_', '-');
  return {usual, "--locale-provider=icu", "--icu-locale=" + tag};
}

std::optional<std::string> locale_in_dump(std::string_view start) {
  const std::size_t create = start.find("\nCREATE DATABASE ");
  if (create == std::string_view::npos) return std::nullopt;
  const std::string_view line = start.substr(create, start.find('\n', create + 1) - create);
  for (const std::string_view key :
       {" BUILTIN_LOCALE = '", " ICU_LOCALE = '", " LC_COLLATE = '", " LOCALE = '"}) {
    const std::size_t at = line.find(key);
    if (at == std::string_view::npos) continue;
    const std::string_view value = line.substr(at + key.size());
    return std::string(value.substr(0, value.find('\'')));
  }
  return std::nullopt;
}

}  // namespace headroom::postgres
