#include "engines/postgres/meeting.h"

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "engines/common/guardian.h"
#include "engines/postgres/host.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

class JoinedDatabase final : public db::Database {
 public:
  JoinedDatabase(const Host& host, std::string name) : host_(host), name_(std::move(name)) {}

  db::Connected connect(const db::SessionOptions& options) override {
    return host_.connect(name_, options);
  }
  bool multiplexes() const override { return true; }
  std::unique_ptr<db::Probes> probes() override { throw std::logic_error("only rank 0 probes"); }
  std::unique_ptr<db::Database> clone() override { throw std::logic_error("only rank 0 clones"); }
  void checkpoint() override {}

 private:
  const Host& host_;
  std::string name_;
};

class PostgresMeeting final : public db::Meeting {
 public:
  PostgresMeeting(const std::string& url, const std::string& launch, int rank, int ranks)
      : host_(parse_conninfo(url), false), rank_(rank), ranks_(ranks) {
    name_ = *host_.ask("name the ranks' database", query("meeting_name"), {launch}).at(0)[0];
    if (rank != 0) return;
    host_.ask("create the ranks' database", "CREATE DATABASE " + name_);
    // Only now is it certain to be ours, and so ours to drop.
    guardian_ = std::make_unique<engines::Guardian>(
        [](char) {}, [url, this] { Host(parse_conninfo(url), false).drop_database(name_); });
    JoinedDatabase place(host_, name_);
    db::require(*db::open_session(place), "prepare the ranks' database", query("meeting_table"));
  }

  bool enter() override {
    session_ = host_.connect(name_, {.statement_timeout = std::chrono::seconds(30)}).session;
    if (!session_ || session_->check(query("meeting_read"))) return false;
    if (ask("meeting_seat", {std::to_string(rank_)}).at(0).at(0) != "t") {
      throw MeasureError(fmt::format("another process is already rank {} of this launch", rank_));
    }
    return true;
  }

  void post(const std::string& topic, const std::string& note) override {
    ask("meeting_post", {topic, std::to_string(rank_), note});
  }

  std::vector<Seat> read(const std::string& topic) override {
    std::vector<Seat> seats;
    for (const db::Row& row : ask("meeting_read", {topic, std::to_string(ranks_)})) {
      seats.push_back({.note = row[0], .has_left = row[1] == "t"});
    }
    return seats;
  }

  double clock_seconds() override { return db::number(ask("clock").at(0).at(0)); }

  std::string name_of(db::Database& database) override {
    const auto session = db::open_session(database);
    return *db::require(*session, "name the store", query("database_name")).rows.at(0).at(0);
  }

  std::unique_ptr<db::Database> join(const std::string& name) override {
    return std::make_unique<JoinedDatabase>(host_, name);
  }

 private:
  std::vector<db::Row> ask(std::string_view name, std::initializer_list<db::Value> values = {}) {
    return db::require(*session_, "reach the other ranks", query(name), values).rows;
  }

  Host host_;
  int rank_;
  int ranks_;
  std::string name_;
  std::unique_ptr<engines::Guardian> guardian_;
  std::unique_ptr<db::Session> session_;
};

}  // namespace

std::unique_ptr<db::Meeting> open_meeting(const std::string& url, const std::string& launch,
                                          int rank, int ranks) {
  return std::make_unique<PostgresMeeting>(url, launch, rank, ranks);
}

}  // namespace headroom::postgres
