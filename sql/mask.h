#pragma once

#include <string>
#include <string_view>

#include "model/dialect.h"

// Statement text without its literals. These functions take any bytes, never fail, run in linear
// time, and are safe to call from several threads.
namespace headroom {

// One line without comments or a final semicolon. Each string and number becomes $n, counting on
// from the statement's own parameters. TRUE, FALSE and NULL stay, and so do numbers that are part
// of the grammar, as in ORDER BY 1 and ::numeric(9, 2).
std::string normalize(std::string_view sql, Dialect dialect);

// Equal for a statement as the client sent it, as normalize() gives it, and as pg_stat_statements
// shows it. Lists of values match whatever their length. Not for people, and never to be stored.
std::string class_key(std::string_view sql, Dialect dialect);

// For a condition from a plan: "(lane = 3)" becomes "(lane = ?)".
std::string without_literals(std::string_view expression, Dialect dialect);

// Statements for people to read, in their own layout, with ? for each value. Comments and the rows
// of a COPY go too. What says nothing stays: 0, 1, '' and a timeout's setting.
std::string masked_sql(std::string_view sql, Dialect dialect);

// With every value but its passwords, for SQL that the user will run.
std::string without_secrets(std::string_view sql, Dialect dialect);

}  // namespace headroom
