#include "engines/odbc/connection_string.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/text.h"
#include "engines/odbc/drivers.h"

namespace headroom::odbc {
namespace {

constexpr std::size_t kMostBytes = 4000;  // drivers copy it into buffers of a fixed size

[[noreturn]] void refuse(const std::string& cause) {
  throw InputError("the ODBC connection string " + cause +
                   ". Write KEY=VALUE;KEY=VALUE. Put a value that has a semicolon in braces, and "
                   "double each } inside it.");
}

bool is_spelling(std::string_view key, const Keyword& keyword) {
  return std::ranges::any_of(
      keyword, [&](std::string_view spelling) { return lower_case(spelling) == lower_case(key); });
}

std::string_view take_until_semicolon(std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(';'));
  text.remove_prefix(taken.size());
  return trimmed(taken);
}

std::string take_braced(std::string_view& text) {
  std::string value;
  for (text.remove_prefix(1); !text.starts_with('}') || text.starts_with("}}");) {
    if (text.empty()) refuse("has a { that is never closed");
    value += text.front();
    text.remove_prefix(text.starts_with('}') ? 2 : 1);
  }
  text.remove_prefix(1);
  if (!take_until_semicolon(text).empty()) refuse("goes on after a closing }");
  return value;
}

// psqlODBC reads % and + in a bare password as escapes, so a password gets braces sooner.
bool needs_braces(std::string_view key, std::string_view value) {
  if (is_spelling(key, kPassword)) {
    return !std::ranges::all_of(value, [](unsigned char letter) { return std::isalnum(letter); });
  }
  return value.find(';') != std::string::npos || value.starts_with('{') || trimmed(value) != value;
}

}  // namespace

ConnectionString ConnectionString::parse(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) refuse("is empty");
  if (text.size() > kMostBytes) refuse("is longer than 4,000 bytes");
  ConnectionString parsed;
  if (text.find_first_of("=;") == std::string::npos)
    return parsed.set(kDataSource, std::string(text));
  while (!(text = trimmed(text)).empty()) {
    if (text.starts_with(';')) {
      text.remove_prefix(1);
      continue;
    }
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals >= text.find(';')) refuse("has a part that is not KEY=VALUE");
    std::string key(trimmed(text.substr(0, equals)));
    text = trimmed(text.substr(equals + 1));
    std::string value(text.starts_with('{') ? take_braced(text) : take_until_semicolon(text));
    // ODBC lets the first of a repeated keyword count.
    if (!parsed.spells_out({key})) parsed.pairs_.emplace_back(std::move(key), std::move(value));
  }
  return parsed;
}

std::optional<std::string> ConnectionString::find(const Keyword& keyword) const {
  for (const auto& [key, value] : pairs_) {
    if (is_spelling(key, keyword)) return value;
  }
  const auto source = std::ranges::find_if(
      pairs_, [](const auto& pair) { return is_spelling(pair.first, kDataSource); });
  if (source == pairs_.end()) return std::nullopt;
  for (const std::string_view spelling : keyword) {
    if (spelling.empty()) break;
    std::string value = data_source_setting(source->second, std::string(spelling));
    if (!value.empty()) return value;
  }
  return std::nullopt;
}

bool ConnectionString::spells_out(const Keyword& keyword) const {
  return std::ranges::any_of(pairs_,
                             [&](const auto& pair) { return is_spelling(pair.first, keyword); });
}

ConnectionString& ConnectionString::set(const Keyword& keyword, std::string value) {
  erase(keyword).pairs_.emplace_back(keyword.front(), std::move(value));
  return *this;
}

ConnectionString& ConnectionString::set_default(const Keyword& keyword, std::string value) {
  return find(keyword) ? *this : set(keyword, std::move(value));
}

ConnectionString& ConnectionString::erase(const Keyword& keyword) {
  std::erase_if(pairs_, [&](const auto& pair) { return is_spelling(pair.first, keyword); });
  return *this;
}

std::string ConnectionString::text() const {
  // FreeTDS 1.3 reads up to "};", and takes a doubled brace for two.
  const std::string driver = lower_case(find({"Driver"}).value_or(""));
  const bool doubles =
      driver.find("freetds") == std::string::npos && driver.find("tdsodbc") == std::string::npos;
  std::string text;
  for (const auto& [key, value] : pairs_) {
    const bool braced = needs_braces(key, value);
    text += key + (braced ? "={" : "=");
    for (const char letter : value) text.append(braced && doubles && letter == '}' ? 2 : 1, letter);
    text += braced ? "};" : ";";
  }
  return text;
}

std::string ConnectionString::without_password(std::string message) const {
  constexpr std::string_view kMask = "***";
  const std::string password = find(kPassword).value_or("");
  // One or two letters occur in any message, and masking them would show which they are.
  if (password.size() < 3) return message;
  for (std::size_t at = 0; (at = message.find(password, at)) != std::string::npos;) {
    message.replace(at, password.size(), kMask);
    at += kMask.size();
  }
  return message;
}

}  // namespace headroom::odbc
