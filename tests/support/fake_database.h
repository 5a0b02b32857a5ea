#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "db/engine.h"

namespace headroom::tests {

// A database with no server: a function answers every statement of every session.
class FakeDatabase final : public db::Database {
 public:
  using Answer = std::function<db::Result(const std::string& sql)>;

  explicit FakeDatabase(Answer answer) : answer_(std::move(answer)) {}

  int connections_opened() const { return connections_opened_; }

  db::Connected connect(const db::SessionOptions& /*options*/) override {
    ++connections_opened_;
    return {.session = std::make_unique<Session>(answer_)};
  }
  std::unique_ptr<db::Probes> probes() override { return nullptr; }
  std::unique_ptr<db::Database> clone() override { return std::make_unique<FakeDatabase>(answer_); }
  void checkpoint() override {}

 private:
  class Session final : public db::Session {
   public:
    explicit Session(const Answer& answer) : answer_(answer) {}

    db::Result execute(std::size_t /*slot*/, const std::string& sql, db::Parameters parameters,
                       db::Fetch fetch) override {
      return run(sql, parameters, fetch);
    }
    db::Result run(const std::string& sql, db::Parameters /*parameters*/,
                   db::Fetch /*fetch*/) override {
      if (sql.starts_with("BEGIN")) in_transaction_ = true;
      if (sql.starts_with("COMMIT") || sql.starts_with("ROLLBACK")) in_transaction_ = false;
      db::Result result = answer_(sql);
      if (result.failure && result.failure->kind == FailureKind::lost_connection) broken_ = true;
      return result;
    }
    std::optional<Failure> check(const std::string& /*sql*/) override { return std::nullopt; }
    db::Result bulk_load(const std::string& sql,
                         const std::function<bool(std::string&)>& /*next*/) override {
      return answer_(sql);
    }
    void publish_counters() override {}
    void cancel() override {}
    bool in_transaction() const override { return in_transaction_ && !broken_; }
    bool broken() const override { return broken_; }

   private:
    const Answer& answer_;
    bool in_transaction_ = false;
    bool broken_ = false;
  };

  Answer answer_;
  int connections_opened_ = 0;
};

}  // namespace headroom::tests
