#include "loadgen/ranks/messages.h"

#include "model/json_reader.h"
#include "model/json_report.h"
#include "model/json_writer.h"

namespace headroom::json {

using loadgen::Account;
using loadgen::Adjustments;
using loadgen::Ledger;
using loadgen::Measured;
using loadgen::Order;
using loadgen::Plan;

void fields(Writer& io, const Duration& it) { io.field("ns", it.count()); }

void fields(Reader& io, Duration& it) {
  Duration::rep count = 0;
  io.field("ns", count);
  it = Duration(count);
}

void fields(auto& io, Is<Adjustments> auto& it) {
  io.field("reuse_connections", it.reuse_connections);
  io.field("pool_size", it.pool_size);
  io.field("batch_sizes", it.batch_sizes);
  io.field("statement_timeout", it.statement_timeout);
  io.field("lock_timeout", it.lock_timeout);
  io.field("connect_timeout", it.connect_timeout);
  io.field("rate", it.rate);
  io.field("clients", it.clients);
  io.field("scenario_keys", it.scenario_keys);
  io.field("read_committed", it.read_committed);
}

// Faults, parts and invariants are for rank 0 alone.
void fields(auto& io, Is<Plan> auto& it) {
  io.field("duration", it.duration);
  io.field("passes", it.passes);
  io.field("warm_up_passes", it.warm_up_passes);
  io.field("warm_up", it.warm_up);
  io.field("hurried", it.hurried);
  io.field("is_trial", it.is_trial);
  io.field("added_round_trip", it.added_round_trip);
  io.field("grace", it.grace);
  io.field("adjustments", it.adjustments);
  io.field("seed", it.seed);
}

void fields(auto& io, Is<Order> auto& it) {
  io.field("database", it.database);
  io.field("plan", it.plan);
  io.field("load", it.load);
}

void fields(auto& io, Is<Ledger> auto& it) {
  io.field("first_job", it.first_job);
  io.field("first_allocation", it.first_allocation);
  io.field("tasks_added", it.tasks_added);
  io.field("attempts_ended", it.attempts_ended);
  io.field("held_allocations", it.held_allocations);
}

void fields(auto& io, Is<SentStatement> auto& it) {
  io.field("operation", it.operation);
  io.field("name", it.name);
  io.field("sql", it.sql);
  io.field("latency_ms", it.latency_ms);
  io.field("by_size", it.by_size);
  io.field("errors", it.errors);
  io.field("failed_ms", it.failed_ms);
  io.field("sample_sql", it.sample_sql);
  io.field("sample_parameters", it.sample_parameters);
}

void fields(auto& io, Is<Measured> auto& it) {
  io.field("client", it.client);
  io.field("load", it.load);
  io.field("operations", it.operations);
  io.field("user_waits", it.user_waits);
  io.field("statements", it.statements);
  io.field("ledger", it.ledger);
}

void fields(auto& io, Is<Account> auto& it) {
  io.field("measured", it.measured);
  io.field("late_ms", it.late_ms);
}

}  // namespace headroom::json

namespace headroom::loadgen {
namespace {

std::string written(const auto& message) {
  json::Writer writer;
  writer.value(message);
  return std::move(writer).text();
}

template <class Message>
Message read(const std::string& note) {
  Message message;
  json::Reader(note).value(message);
  return message;
}

}  // namespace

std::string encode(const Order& order) { return written(order); }
std::string encode(const Account& account) { return written(account); }
Order order_from(const std::string& note) { return read<Order>(note); }
Account account_from(const std::string& note) { return read<Account>(note); }

}  // namespace headroom::loadgen
