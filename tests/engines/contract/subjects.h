#pragma once

#include <memory>
#include <string>
#include <vector>

#include "db/engine.h"
#include "engines/odbc/connection_string.h"
#include "model/dialect.h"

namespace headroom::contract {

struct Running {
  std::shared_ptr<void> server;  // where the engine does not own it
  std::unique_ptr<db::Engine> engine;
  std::string why_absent;  // where there is no engine
};

// An engine with one of its drivers, and the little SQL that the suite cannot write portably.
struct EngineUnderTest {
  std::string name;
  Dialect dialect{};
  Running (*start)() = nullptr;  // null where there is no server to start
  std::unique_ptr<db::Engine> (*use)(const odbc::ConnectionString&) = nullptr;
  std::string text_type;  // for any length and any character
  std::string begin;
  std::string endless;  // works for a minute or more, and fails when it is stopped
};

// Those that can be started here or, where HEADROOM_CONTRACT_TARGET is set, that server alone.
const std::vector<EngineUnderTest>& subjects();
Running start(const EngineUnderTest& subject);

}  // namespace headroom::contract
