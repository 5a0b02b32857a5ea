#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "loadgen/caller.h"
#include "loadgen/cluster/parts.h"
#include "loadgen/cluster/request.h"

// The cluster's operations, as sequences of the schema's named statements.
namespace headroom::loadgen {

// The text of each named statement.
using StatementTexts = std::map<std::string, std::string>;

// A list of whole numbers as one parameter: an array on PostgreSQL, and JSON elsewhere.
std::string as_list(const std::vector<std::int64_t>& numbers, Dialect dialect);

// The schema's statements for one run, registered with its meter. Immutable once built.
class Statements {
 public:
  enum Name : std::size_t {
    begin,
    commit,
    submit,
    add_task,
    add_tasks,
    add_dependencies,
    lock_job,
    look_up_job,
    validate,
    claim,
    find_allocation,
    heartbeat,
    finish,
    release_successors,
    cancel_successors,
    count_siblings,
    end_job,
    cancel,
    dashboard,
    recent_jobs,
    purge,
    kCount
  };

  // A part as one run sends it.
  struct Prepared {
    Part part;
    std::size_t slot = 0;
    Writes writes = Writes::nothing;
    std::array<std::size_t, kOpNames.size()> ids{};  // by operation

    Outgoing outgoing(Op op, db::Parameters parameters, db::Fetch fetch) const {
      return {ids[static_cast<std::size_t>(op)], part.sql, parameters, slot, writes, fetch};
    }
  };

  Statements(const StatementTexts& texts, Meter& meter, Dialect dialect);

  Dialect dialect() const { return dialect_; }
  std::size_t operation_id(Op op) const { return operations_[static_cast<std::size_t>(op)]; }
  SqlBySlot by_slot() const;
  std::span<const Prepared> parts(Name name) const { return parts_[name]; }

 private:
  Dialect dialect_;
  std::array<std::vector<Prepared>, kCount> parts_;
  std::array<std::size_t, kOpNames.size()> operations_{};
};

// Performs requests over one caller. Every operation can be sent twice without harm.
class StoreClient {
 public:
  StoreClient(const Statements& statements, Caller& caller)
      : statements_(statements), caller_(caller) {}

  Reply perform(const Request& request, Clock::time_point due, bool own_connection);

 private:
  void attempt(const Request& request, bool is_retry, Reply& reply);
  void add_dependencies(const Request& request);
  void claim(const Request& request, bool may_repeat, Reply& reply);
  void finish(const Request& request, Reply& reply);
  std::int64_t count_siblings(std::int64_t job);

  template <class... Values>
  db::Result send(Statements::Name name, const Values&... values);
  template <class... Values>
  db::Result fetch(Statements::Name name, const Values&... values);
  db::Result send_parts(Statements::Name name, db::Row known, db::Fetch fetch);

  const Statements& statements_;
  Caller& caller_;
  Op op_ = Op::submit;
  db::Fetch fetch_ = db::Fetch::count;
  bool in_transaction_ = false;
  std::array<db::Value, 4> parameters_;
};

}  // namespace headroom::loadgen
