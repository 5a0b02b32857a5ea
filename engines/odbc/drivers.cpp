#include "engines/odbc/drivers.h"

#include <array>
#include <filesystem>
#include <vector>

#include <fmt/core.h>
#include <odbcinst.h>

#include "base/error.h"
#include "base/text.h"
#include "model/traits.h"

namespace headroom::odbc {
namespace {

constexpr const char* kDriverFile = "odbcinst.ini";
constexpr const char* kSourceFile = "odbc.ini";

struct KnownDriver {
  Dialect dialect;
  std::string_view library;  // part of its file's name
  std::string_view word;     // part of the name that it is usually registered under
  std::string_view package;
};

// For each engine, the one that we prefer comes first.
constexpr std::array kKnownDrivers{
    KnownDriver{Dialect::postgres, "psqlodbcw", "postgres", "odbc-postgresql"},
    KnownDriver{Dialect::postgres, "psqlodbc", "postgres", "odbc-postgresql"},
    KnownDriver{Dialect::mariadb, "maodbc", "maria", "odbc-mariadb"},
    KnownDriver{Dialect::mysql, "maodbc", "maria", "odbc-mariadb"},
    KnownDriver{Dialect::mysql, "myodbc", "mysql", "odbc-mariadb"},
    KnownDriver{Dialect::sqlite, "sqlite3odbc", "sqlite", "libsqliteodbc"},
    KnownDriver{Dialect::sqlserver, "msodbcsql", "sql server",
                "msodbcsql18 from Microsoft, or tdsodbc and use Driver=FreeTDS"},
    KnownDriver{Dialect::sqlserver, "tdsodbc", "tds", "tdsodbc"}};

std::string setting(const char* file, const std::string& section, const std::string& key) {
  std::array<char, 4096> value{};
  SQLGetPrivateProfileString(section.c_str(), key.c_str(), "", value.data(), value.size(), file);
  return value.data();
}

std::vector<std::string> sections_of(const char* file) {
  std::array<char, 8192> list{};
  SQLGetPrivateProfileString(nullptr, nullptr, "", list.data(), list.size() - 2, file);
  std::vector<std::string> names;
  for (const char* name = list.data(); *name != 0; name += names.back().size() + 1) {
    names.emplace_back(name);
  }
  std::erase(names, "ODBC");  // the manager's own settings
  return names;
}

// A driver is given by its registered name or by its file. Empty where it is not registered.
std::string library_of(const std::string& driver) {
  const std::string registered = setting(kDriverFile, driver, "Driver");
  const bool is_file = driver.find('/') != std::string::npos || driver.ends_with(".so");
  return registered.empty() && is_file ? driver : registered;
}

bool is_library(const std::string& library, const KnownDriver& known) {
  return std::filesystem::path(library).filename().string().find(known.library) !=
         std::string::npos;
}

std::string listed(std::string_view what, const std::vector<std::string>& names) {
  return names.empty() ? "" : fmt::format(" These {} are there: {}.", what, joined(names));
}

}  // namespace

std::string installed_driver(Dialect dialect) {
  const KnownDriver* first = nullptr;
  for (const KnownDriver& known : kKnownDrivers) {
    if (known.dialect != dialect) continue;
    if (!first) first = &known;
    for (const std::string& name : sections_of(kDriverFile)) {
      if (is_library(library_of(name), known)) return name;
    }
  }
  throw MeasureError(fmt::format("no ODBC driver for {} is installed. {}",
                                 traits_of(dialect).product,
                                 install_hint(first ? first->library : "")));
}

void require_driver(const ConnectionString& target) {
  const std::optional<std::string> driver = target.find(kDriver);
  if (!driver && target.spells_out(kDataSource)) {
    // The name is not quoted: it may be a URL with a password, given to the wrong scheme.
    throw InputError("odbc.ini has no data source of that name, with a driver." +
                     listed("data sources", sections_of(kSourceFile)));
  }
  if (!driver) throw InputError("the ODBC connection string needs Driver=NAME or DSN=NAME");
  const std::filesystem::path library = library_of(*driver);
  std::error_code unknown;
  if (!library.empty() && (library.is_relative() || std::filesystem::exists(library, unknown)))
    return;
  // With a semicolon missing, the name runs on into the next value.
  throw InputError(fmt::format("the ODBC driver '{}' is not installed. {}{}",
                               driver->substr(0, driver->find('=')), install_hint(*driver),
                               listed("drivers", sections_of(kDriverFile))));
}

std::optional<Dialect> dialect_of_driver(const ConnectionString& target) {
  const std::string library = library_of(target.find(kDriver).value_or(""));
  for (const KnownDriver& known : kKnownDrivers) {
    if (is_library(library, known)) return known.dialect;
  }
  return std::nullopt;
}

std::string install_hint(std::string_view driver) {
  const std::string name = lower_case(driver);
  for (const KnownDriver& known : kKnownDrivers) {
    if (name.find(known.word) != std::string::npos || name.find(known.library) != std::string::npos)
      return fmt::format("Install the package {}.", known.package);
  }
  return "Install the package odbc-postgresql, odbc-mariadb, libsqliteodbc or tdsodbc.";
}

std::string data_source_setting(const std::string& source, const std::string& key) {
  return setting(kSourceFile, source, key);
}

}  // namespace headroom::odbc
