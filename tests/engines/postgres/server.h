#pragma once

#include <memory>

#include <gmock/gmock.h>

#include "engines/postgres/engine.h"
#include "tests/support/sql.h"

namespace headroom::postgres {

// A private server, with one empty database and a session in it. Starting one is slow, so each
// test checks several things.
class OnAServer : public testing::Test {
 protected:
  db::Result run(const std::string& sql) { return tests::run(*session_, sql); }
  std::string value_of(const std::string& sql) { return tests::value_of(*session_, sql); }

  std::unique_ptr<db::Engine> engine_ = start_private_server({}, {});
  std::unique_ptr<db::Database> database_ = engine_->create_database();
  std::unique_ptr<db::Session> session_ = db::open_session(*database_);
};

}  // namespace headroom::postgres
