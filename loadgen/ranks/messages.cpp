#include "loadgen/ranks/messages.h"

#include "model/json/reader.h"
#include "model/json/report.h"
#include "model/json/writer.h"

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
  HEADROOM_FIELDS(reuse_connections, pool_size, batch_sizes, statement_timeout, lock_timeout,
                  connect_timeout, rate, clients, scenario_keys, read_committed);
}

// Faults, parts and invariants are for rank 0 alone.
void fields(auto& io, Is<Plan> auto& it) {
  HEADROOM_FIELDS(duration, passes, warm_up_passes, warm_up, skips_idle_time, is_trial,
                  added_round_trip, grace, adjustments, seed);
}

void fields(auto& io, Is<Order> auto& it) { HEADROOM_FIELDS(database, plan, load); }

void fields(auto& io, Is<Ledger> auto& it) {
  HEADROOM_FIELDS(first_job, first_allocation, tasks_added, attempts_ended, held_allocations);
}

void fields(auto& io, Is<SentStatement> auto& it) {
  HEADROOM_FIELDS(operation, name, sql, latency_ms, by_size, errors, failed_ms, sample_sql,
                  sample_parameters);
}

void fields(auto& io, Is<Measured> auto& it) {
  HEADROOM_FIELDS(client, load, operations, user_waits, statements, ledger);
}

void fields(auto& io, Is<Account> auto& it) { HEADROOM_FIELDS(measured, late_ms); }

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
