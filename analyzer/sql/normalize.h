#pragma once

#include <string>
#include <string_view>

#include "model/dialect.h"

// Statement text without its literals. These functions take any bytes, never fail, run in linear
// time, and are safe to call from several threads.
namespace headroom::analyzer {

// One line without comments or a final semicolon. Each string and number becomes $n, counting on
// from the statement's own parameters. TRUE, FALSE and NULL stay, and so do numbers that are part
// of the grammar, as in ORDER BY 1 and ::numeric(9, 2).
std::string normalize(std::string_view sql, Dialect dialect = Dialect::postgres);

// Equal for a statement as the client sent it, as normalize() gives it, and as pg_stat_statements
// shows it. Lists of values match whatever their length. Not for people, and never to be stored.
std::string class_key(std::string_view sql, Dialect dialect = Dialect::postgres);

// For a condition from a plan: "(lane = 3)" becomes "(lane = ?)".
std::string without_literals(std::string_view expression);

}  // namespace headroom::analyzer
