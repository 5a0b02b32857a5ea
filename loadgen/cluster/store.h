#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "loadgen/caller.h"
#include "loadgen/cluster/request.h"

// The cluster's operations, as sequences of the schema's named statements.
namespace headroom::loadgen {

// The text of each named statement.
using StatementTexts = std::map<std::string, std::string>;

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

  Statements(const StatementTexts& texts, Meter& meter);

  std::size_t operation_id(Op op) const { return operations_[static_cast<std::size_t>(op)]; }
  SqlBySlot by_slot() const;
  Outgoing outgoing(Op op, Name name, db::Parameters parameters, db::Fetch fetch) const;

 private:
  std::array<std::string, kCount> sql_;
  std::array<Writes, kCount> writes_{};
  std::array<std::size_t, kOpNames.size()> operations_{};
  std::array<std::array<std::size_t, kCount>, kOpNames.size()> ids_{};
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

  const Statements& statements_;
  Caller& caller_;
  Op op_ = Op::submit;
  db::Fetch fetch_ = db::Fetch::count;
  std::array<db::Value, 4> parameters_;
};

}  // namespace headroom::loadgen
