#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engines/odbc/connection_string.h"
#include "model/dialect.h"

// What unixODBC's odbcinst.ini and odbc.ini hold.
namespace headroom::odbc {

// The name under which a driver for this engine is registered, for a private server. Throws
// MeasureError, naming the package to install.
std::string installed_driver(Dialect dialect);

// Throws InputError where the target names no driver, or a driver or data source that is not there.
void require_driver(const ConnectionString& target);

// The engine that the target's driver is made for. Empty for a driver that we do not know.
std::optional<Dialect> dialect_of_driver(const ConnectionString& target);

// "Install the package odbc-mariadb.", as far as the name of a driver or its library tells.
std::string install_hint(std::string_view driver);

// Empty where the data source has no such key.
std::string data_source_setting(const std::string& source, const std::string& key);

}  // namespace headroom::odbc
