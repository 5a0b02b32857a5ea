#include "model/server/scheduler.h"

#include <algorithm>

#include <fnmatch.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

namespace headroom {
namespace {

std::string plain_spelling(std::string_view sql) {
  std::string text = lower_case(sql);
  std::erase_if(text, [](char c) { return c == '"' || c == '`'; });
  return text;
}

// Unlike fnmatch(), it takes SQL's brackets as they are, and never goes back.
bool fits_pattern(std::string_view pattern, std::string_view text) {
  for (bool is_first = true;; is_first = false) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return is_first ? text == pattern : text.ends_with(pattern);
    const std::string_view part = pattern.substr(0, star);
    const std::size_t at = is_first ? text.rfind(part, 0) : text.find(part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
    pattern.remove_prefix(star + 1);
  }
}

}  // namespace

std::string Scheduler::sender_of(std::string_view sql) const {
  const std::string text = plain_spelling(sql);
  for (const Sender& sender : senders) {
    for (const std::string& pattern : sender.statements) {
      if (fits_pattern(plain_spelling(pattern), text)) return sender.name;
    }
  }
  return "";
}

bool Scheduler::ends_task(std::string_view sql) const {
  const std::string text = plain_spelling(sql);
  return std::ranges::any_of(tasks, [&](const std::string& pattern) {
    return fits_pattern(plain_spelling(pattern), text);
  });
}

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

std::optional<double> amount_in(const std::string& setting) {
  const bool is_time = setting.ends_with('s') || setting.ends_with("min") || setting.ends_with('h');
  try {
    return is_time ? to_seconds(parse_duration(setting, "")) : parse_bytes(setting, "");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace headroom
