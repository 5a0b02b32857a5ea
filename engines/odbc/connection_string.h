#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headroom::odbc {

// A keyword and its other spellings, in any letter case. We write the first.
using Keyword = std::array<std::string_view, 3>;

constexpr Keyword kDriver{"Driver"};
constexpr Keyword kDataSource{"DSN"};
constexpr Keyword kServer{"Server", "Servername", "Host"};
constexpr Keyword kPort{"Port"};
constexpr Keyword kDatabase{"Database", "DB"};
constexpr Keyword kUser{"UID", "User", "Username"};
constexpr Keyword kPassword{"PWD", "Password"};

// KEY=VALUE;KEY={VALUE}, where }} inside braces stands for }. May hold a password: never print it.
class ConnectionString {
 public:
  // Also takes the bare name of a data source. Throws InputError, without quoting the text.
  static ConnectionString parse(std::string_view text);

  // From the string itself or, failing that, from the data source that it names.
  std::optional<std::string> find(const Keyword& keyword) const;
  bool spells_out(const Keyword& keyword) const;

  ConnectionString& set(const Keyword& keyword, std::string value);
  // Unless the string or its data source has it.
  ConnectionString& set_default(const Keyword& keyword, std::string value);
  ConnectionString& erase(const Keyword& keyword);

  // For the driver.
  std::string text() const;
  // A driver's message, with *** wherever it quotes the password.
  std::string without_password(std::string message) const;

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

}  // namespace headroom::odbc
