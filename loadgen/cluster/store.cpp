#include "loadgen/cluster/store.h"

#include <fmt/format.h>

#include "db/require.h"
#include "sql/idiom.h"

namespace headroom::loadgen {
namespace {

using S = Statements;

constexpr std::array<const char*, S::kCount> kFileNames{"begin",
                                                        "commit",
                                                        "submit",
                                                        "add-task",
                                                        "add-tasks",
                                                        "add-dependencies",
                                                        "lock-job",
                                                        "look-up-job",
                                                        "validate",
                                                        "claim",
                                                        "find-allocation",
                                                        "heartbeat",
                                                        "finish",
                                                        "release-successors",
                                                        "cancel-successors",
                                                        "count-siblings",
                                                        "end-job",
                                                        "cancel",
                                                        "dashboard",
                                                        "recent-jobs",
                                                        "purge"};

// These reuse the value's memory.
void assign(db::Value& value, std::string_view text) {
  if (!value) value.emplace();
  value->assign(text);
}

void assign(db::Value& value, std::int64_t number) {
  const fmt::format_int digits(number);
  assign(value, std::string_view(digits.data(), digits.size()));
}

std::string_view state_after(TaskEnd end) {
  if (end == TaskEnd::finished) return "finished";
  return end == TaskEnd::failed ? "failed" : "queued";
}

}  // namespace

std::string as_list(const std::vector<std::int64_t>& numbers, Dialect dialect) {
  const std::string_view brackets = idiom_of(dialect).list_brackets;
  return fmt::format("{}{}{}", brackets.front(), fmt::join(numbers, ","), brackets.back());
}

Statements::Statements(const StatementTexts& texts, Meter& meter, Dialect dialect)
    : dialect_(dialect) {
  std::size_t slots = 0;
  for (std::size_t name = 0; name < kCount; ++name) {
    for (const Part& part : parts_of(kFileNames[name], texts.at(kFileNames[name]))) {
      parts_[name].push_back({part, slots++, writes_of(part.sql)});
    }
  }
  for (std::size_t op = 0; op < kOpNames.size(); ++op) {
    operations_[op] = meter.add_operation(std::string(kOpNames[op]));
    for (std::vector<Prepared>& parts : parts_) {
      for (Prepared& one : parts) {
        one.ids[op] = meter.add_statement(operations_[op], one.part.name, one.part.sql);
      }
    }
  }
}

SqlBySlot Statements::by_slot() const {
  SqlBySlot all;
  for (const std::vector<Prepared>& parts : parts_) {
    for (const Prepared& one : parts) all[one.slot] = one.part.sql;
  }
  return all;
}

template <class... Values>
db::Result StoreClient::send(Statements::Name name, const Values&... values) {
  [[maybe_unused]] std::size_t next = 0;
  (assign(parameters_[next++], values), ...);
  const db::Parameters used(parameters_.data(), sizeof...(values));
  const db::Fetch fetch = std::exchange(fetch_, db::Fetch::count);
  if (name == S::begin || name == S::commit) in_transaction_ = name == S::begin;
  const S::Prepared& first = statements_.parts(name).front();
  if (first.part.name != kFileNames[name])
    return send_parts(name, {used.begin(), used.end()}, fetch);
  return caller_.send(first.outgoing(op_, used, fetch));
}

db::Result StoreClient::send_parts(Statements::Name name, db::Row known, db::Fetch fetch) {
  const auto control = [&](S::Name which) {
    return caller_.send(statements_.parts(which).front().outgoing(op_, {}, db::Fetch::count));
  };
  const bool wraps = !in_transaction_ && statements_.parts(name).size() > 1;
  if (wraps) control(S::begin);
  db::Result whole;
  for (const S::Prepared& one : statements_.parts(name)) {
    const Part& part = one.part;
    db::Row own;
    for (const std::size_t n : part.parameters)
      own.push_back(n < known.size() ? known[n] : db::Value());
    const bool wants_rows = part.is_kept || (part.is_result && fetch == db::Fetch::rows);
    db::Result result =
        caller_.send(one.outgoing(op_, own, wants_rows ? db::Fetch::rows : db::Fetch::count));
    if (!result.ok()) return result;
    if (part.is_required && result.row_count == 0) {
      whole = {};
      break;
    }
    if (part.is_kept && !result.rows.empty()) {
      known.insert(known.end(), result.rows[0].begin(), result.rows[0].end());
    }
    if (part.is_result) whole = std::move(result);
  }
  if (wraps && !control(S::commit).ok()) return {.failure = Failure()};
  return whole;
}

template <class... Values>
db::Result StoreClient::fetch(Statements::Name name, const Values&... values) {
  fetch_ = db::Fetch::rows;
  return send(name, values...);
}

Reply StoreClient::perform(const Request& request, Clock::time_point due, bool own_connection) {
  op_ = request.op;
  Reply reply;
  const Call call{statements_.operation_id(op_), due, own_connection, true};
  const Ending ending = caller_.perform(call, [&](int retry) {
    reply = {};
    in_transaction_ = false;
    attempt(request, retry > 0, reply);
  });
  reply.ok = ending == Ending::ok;
  reply.gave_up = ending == Ending::failed;
  return reply;
}

void StoreClient::attempt(const Request& request, bool is_retry, Reply& reply) {
  const std::int64_t job = request.job;
  const std::int64_t last_task = request.task + request.count - 1;
  switch (request.op) {
    case Op::submit:
      send(S::submit, job, request.owner, request.priority);
      break;
    case Op::add_tasks:
      if (request.count == 1) send(S::add_task, job, request.task, request.priority);
      if (request.count > 1) send(S::add_tasks, job, request.task, last_task, request.priority);
      break;
    case Op::add_dependencies:
      add_dependencies(request);
      break;
    case Op::validate:
    case Op::cancel:
      send(S::begin);
      send(S::lock_job, job);
      if (request.op == Op::validate) send(S::validate, job, request.task, last_task);
      if (request.op == Op::cancel) send(S::cancel, job);
      send(S::commit);
      break;
    case Op::claim:
      claim(request, request.may_repeat || is_retry, reply);
      break;
    case Op::finish:
      finish(request, reply);
      break;
    case Op::count_siblings:
      send(S::look_up_job, job);
      reply.unfinished = count_siblings(job);
      break;
    case Op::heartbeat:
      send(S::heartbeat, request.node);
      break;
    case Op::dashboard:
      send(S::dashboard);
      send(S::recent_jobs, request.owner);
      break;
    case Op::purge:
      send(S::purge, request.count);
      break;
  }
}

void StoreClient::add_dependencies(const Request& request) {
  std::vector<std::int64_t> predecessors;
  std::vector<std::int64_t> tasks;
  for (const Edge& edge : *request.edges) {
    predecessors.push_back(edge.predecessor);
    tasks.push_back(edge.task);
  }
  const Dialect dialect = statements_.dialect();
  send(S::add_dependencies, request.job, as_list(predecessors, dialect), as_list(tasks, dialect));
}

void StoreClient::claim(const Request& request, bool may_repeat, Reply& reply) {
  db::Result claimed;
  if (may_repeat) claimed = fetch(S::find_allocation, request.allocation);
  if (claimed.rows.empty()) claimed = fetch(S::claim, request.allocation, request.node);
  if (claimed.rows.empty()) return;
  const db::Row& row = claimed.rows.front();
  if (row.size() < 3) return caller_.fail({.message = "claim must return job, task and attempt"});
  reply.found = true;
  reply.job = db::integer(row[0]);
  reply.task = static_cast<std::int32_t>(db::integer(row[1]));
  reply.attempt = static_cast<std::int32_t>(db::integer(row[2]));
}

void StoreClient::finish(const Request& request, Reply& reply) {
  send(S::begin);
  send(S::lock_job, request.job);
  const bool is_first_time =
      send(S::finish, request.allocation, request.job, request.task, state_after(request.end))
          .row_count > 0;
  if (is_first_time && request.end == TaskEnd::finished) {
    reply.released =
        static_cast<std::int64_t>(send(S::release_successors, request.job, request.task).row_count);
  }
  if (is_first_time && request.end == TaskEnd::failed) {
    send(S::cancel_successors, request.job, request.task);
  }
  if (request.may_end_job) reply.unfinished = count_siblings(request.job);
  if (reply.unfinished == 0) send(S::end_job, request.job);
  send(S::commit);
}

std::int64_t StoreClient::count_siblings(std::int64_t job) {
  const db::Result counted = fetch(S::count_siblings, job);
  return counted.rows.empty() || counted.rows[0].empty() ? -1 : db::integer(counted.rows[0][0]);
}

}  // namespace headroom::loadgen
