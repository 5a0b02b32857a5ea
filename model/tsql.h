#pragma once

#include <string>
#include <string_view>

#include "model/relation.h"

// What the engine, its advice and its reports all need to know of SQL Server.
namespace headroom::tsql {

// Said wherever the engine is used.
constexpr std::string_view kUntried =
    "The SQL Server engine was built from Microsoft's documentation, and has not yet run against a "
    "server. Read its advice before you act on it.";

std::string identifier(std::string_view name);  // always in brackets
std::string identifier(const Relation& table);
std::string literal(std::string_view text);

// SQL Server's name of an edition, as SERVERPROPERTY gives it, tells what it can do.
bool builds_indexes_online(std::string_view edition);
bool is_express(std::string_view edition);

}  // namespace headroom::tsql
