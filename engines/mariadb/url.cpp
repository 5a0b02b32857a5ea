#include "engines/mariadb/url.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "engines/odbc/drivers.h"

namespace headroom::mariadb {
namespace {

constexpr std::size_t kLongestUrl = 2000;

[[noreturn]] void refuse_url(std::string_view cause) {
  throw InputError(
      fmt::format("the URL {}. Write it as mysql://user@host:3306/database. In a password, write @ "
                  "as %40, / as %2F and % as %25, or keep it in ~/.my.cnf.",
                  cause));
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  while (contains(text, "%")) {
    plain += take_until(text, "%");
    const std::string_view digits = text.substr(0, 2);
    unsigned char byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.begin() + 2 ||
        byte == 0) {
      refuse_url("has a % that is not followed by a character's code");
    }
    plain += static_cast<char>(byte);
    text.remove_prefix(2);
  }
  return plain.append(text);
}

void take_address(std::string_view address, odbc::ConnectionString& target) {
  std::string host;
  if (take(address, "[")) {
    host = take_until(address, "]");
    take(address, ":");
  } else {
    host = percent_decoded(take_until(address, ":"));
  }
  target.set(odbc::kServer, host.empty() ? "localhost" : host);
  if (address.empty()) return;
  int port = 0;
  if (std::from_chars(address.begin(), address.end(), port).ptr != address.end() || port < 1 ||
      port > 65535)
    refuse_url("has a port that is not a number up to 65535");
  target.set(odbc::kPort, std::to_string(port));
}

void take_tls_mode(const std::string& mode, odbc::ConnectionString& target) {
  if (mode == "disabled") return;
  if (mode != "required" && mode != "verify_ca" && mode != "verify_identity")
    refuse_url("has an ssl-mode other than DISABLED, REQUIRED, VERIFY_CA and VERIFY_IDENTITY");
  target.set(kForceTls, "1");
  if (mode != "required") target.set({"SSLVERIFY"}, "1");
}

void take_option(std::string_view pair, odbc::ConnectionString& target) {
  std::string name = lower_case(take_until(pair, "="));
  std::ranges::replace(name, '_', '-');
  const std::string value = percent_decoded(pair);
  if (name == "ssl-mode") return take_tls_mode(lower_case(value), target);
  if (name == "charset") return;  // ours is always utf8mb4
  if (name == "socket" || name == "unix-socket") {
    target.erase(odbc::kPort).set(odbc::kServer, "localhost").set({"Socket"}, value);
    return;
  }
  for (const auto& [known, keyword] :
       {std::pair{"ssl-ca", "SSLCA"}, {"ssl-cert", "SSLCERT"}, {"ssl-key", "SSLKEY"}}) {
    if (name != known) continue;
    target.set({keyword}, value);
    return;
  }
  refuse_url("has an option other than socket, ssl-mode, ssl-ca, ssl-cert and ssl-key");
}

}  // namespace

std::optional<odbc::ConnectionString> target_of_url(std::string_view url) {
  if (!contains(url, "://")) return std::nullopt;
  std::string_view scheme = take_until(url, "://");
  // SQLAlchemy adds its driver, as in mysql+pymysql.
  const std::string engine = lower_case(take_until(scheme, "+"));
  if (engine != "mysql" && engine != "mariadb") return std::nullopt;
  if (url.size() > kLongestUrl) refuse_url("is longer than 2,000 bytes");

  odbc::ConnectionString target;
  if (const std::size_t at = url.rfind('@'); at != kNowhere) {
    std::string_view login = url.substr(0, at);
    url.remove_prefix(at + 1);
    const std::string user = percent_decoded(take_until(login, ":"));
    if (!user.empty()) target.set(odbc::kUser, user);
    if (!login.empty()) target.set(odbc::kPassword, percent_decoded(login));
  }
  std::string_view path = take_until(url, "?");
  take_address(take_until(path, "/"), target);
  if (!path.empty()) target.set(odbc::kDatabase, percent_decoded(path));
  while (!url.empty()) take_option(take_until(url, "&"), target);
  return target.set(odbc::kDriver, odbc::installed_driver(Dialect::mariadb)).set(kOptionFiles, "1");
}

}  // namespace headroom::mariadb
