#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "db/engine.h"
#include "db/session.h"

// For work outside the load, where a failure is an error.
namespace headroom::db {

// A session with no statement or lock timeout. Throws MeasureError.
std::unique_ptr<Session> open_session(Database& database, const std::string& role = "");

// Throws MeasureError, as "could not PURPOSE: cause".
Result require(Session& session, std::string_view purpose, const std::string& sql,
               std::initializer_list<Value> parameters = {});

// Runs SQL that may take long: a stop request cancels it, and then Interrupted is thrown.
Result run_until_stopped(Session& session, const std::string& sql, const std::stop_token& stop);

// Runs our own steps of building a store, in order. Throws MeasureError.
void build(Session& session, const std::vector<std::string>& steps, const std::stop_token& stop);

// 0 for NULL.
double number(const Value& value);
std::int64_t integer(const Value& value);

}  // namespace headroom::db
