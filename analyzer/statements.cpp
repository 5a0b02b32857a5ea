#include "analyzer/statements.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "model/accesses.h"
#include "sql/kinds.h"
#include "sql/mask.h"
#include "sql/shapes/shape.h"
#include "sql/shapes/state_constants.h"

namespace headroom::analyzer {
namespace {

using CallsByOperation = std::map<std::string, std::uint64_t>;

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

struct Group {
  SentStatement sent;
  CallsByOperation calls;
  std::map<std::string, double> logged_calls;  // that those stand for, in a replay
  std::optional<db::StatementCounters> counted;
};

using Groups = std::map<std::pair<bool, std::string>, Group>;  // by nested and class key

// Transactions of one operation differ, so a thinned log keeps more of some classes than of others.
double weight_in_log(const SentStatement& sent) {
  return std::max(1.0, ratio(sent.logged->calls, sent.latency_ms.count() + sent.failed_ms.count()));
}

Groups group(const std::vector<SentStatement>& sent,
             const std::vector<db::StatementCounters>& counted, Dialect dialect) {
  Groups groups;
  for (const SentStatement& one : sent) {
    Group& group = groups[{false, class_key(one.sample_sql, dialect)}];
    // The member with the most calls lends the class its name and its constants.
    if (group.calls.empty() || one.latency_ms.count() > group.sent.latency_ms.count()) {
      group.sent.name = one.name;
      group.sent.sql = one.sql;
    }
    merge(group.sent, one);
    group.calls[one.operation] += one.latency_ms.count();
    if (one.logged && one.logged->gives_weight) {
      group.logged_calls[one.operation] +=
          static_cast<double>(one.latency_ms.count()) * weight_in_log(one);
    }
  }
  for (const db::StatementCounters& one : counted) {
    if (one.is_our_vacuum) continue;
    auto& sum = groups[{one.nested, class_key(one.sql, dialect)}].counted;
    if (!sum) sum = db::StatementCounters{.sql = one.sql, .nested = one.nested};
    sum->calls += one.calls;
    sum->work += one.work;
  }
  return groups;
}

// The server splits a compound statement, so its parts match nothing that was sent. Their work
// goes to the senders of the statements that the server did not match, or else to everyone.
CallsByOperation owners_of_unmatched(const Groups& groups,
                                     const std::vector<Operation>& operations) {
  CallsByOperation owners;
  for (const auto& [key, group] : groups) {
    for (const auto& [operation, calls] : group.calls) {
      if (!group.counted && calls > 0) owners[operation] += calls;
    }
  }
  if (!owners.empty()) return owners;
  for (const Operation& operation : operations) owners[operation.name] = operation.ok;
  return owners;
}

void share_out(const Group& group, const CallsByOperation& calls,
               std::vector<Operation>& operations) {
  std::uint64_t total = 0;
  for (const auto& [name, count] : calls) total += count;
  for (Operation& operation : operations) {
    if (!operation.work || !calls.contains(operation.name)) continue;
    const auto logged = group.logged_calls.find(operation.name);
    const double own = logged == group.logged_calls.end()
                           ? static_cast<double>(calls.at(operation.name))
                           : logged->second / operation.weight;
    *operation.work += group.counted->work * ratio(ratio(own, total), operation.ok);
  }
}

StatementClass class_of(const Group& group, const CallsByOperation& calls, Dialect dialect) {
  const SentStatement& sent = group.sent;
  const bool was_sent = !group.calls.empty();
  const std::string& text = !was_sent          ? group.counted->sql
                            : sent.sql.empty() ? sent.sample_sql
                                               : sent.sql;
  StatementClass one{.statement = {.sql = normalize(text, dialect),
                                   .name = sent.name,
                                   .nested = group.counted && group.counted->nested,
                                   .calls = sent.latency_ms.count(),
                                   .latency_ms = sent.latency_ms,
                                   .by_size = sent.by_size,
                                   .errors = sent.errors,
                                   .failed_ms = sent.failed_ms,
                                   .source = text},
                     .caught = sent.plans};
  std::vector<SampleCall>& samples = one.statement.samples;
  if (!sent.sample_sql.empty()) samples = {{sent.sample_sql, sent.sample_parameters}};
  std::ranges::copy_if(sent.samples, std::back_inserter(samples), [&](const SampleCall& call) {
    return std::ranges::count(samples, call) == 0;
  });
  if (group.counted) {
    // PostgreSQL counts a prepared BEGIN or COMMIT only the first time that a session runs it.
    const bool is_undercounted =
        group.counted->work.buffers == 0 && group.counted->calls < one.statement.calls;
    if (!is_undercounted) one.statement.calls = group.counted->calls;
    one.statement.work = group.counted->work;
  }
  one.statement.counted = group.counted || one.statement.calls == 0;
  one.statement.logged = sent.logged;
  for (const auto& [operation, count] : calls) one.statement.operations.push_back(operation);
  // It stands for the client's own work.
  if (!one.statement.nested && is_sleep(scan(one.statement.sql, dialect)))
    one.statement.work.server_ms = 0;
  return one;
}

double weight_of(const CallsByOperation& calls, const std::vector<Operation>& operations) {
  double weighted = 0;
  double all = 0;
  for (const Operation& operation : operations) {
    const auto found = calls.find(operation.name);
    // One that only failed has no calls.
    const double count =
        found == calls.end() ? 0 : std::max(1.0, static_cast<double>(found->second));
    weighted += count * operation.weight;
    all += count;
  }
  return all > 0 ? weighted / all : 1;
}

// What the server did not count gets the time that its client saw. That leaves out the share of the
// calls which the server counted under another text, as it does the parts of a compound statement.
void time_the_uncounted(std::vector<StatementClass>& classes, Dialect dialect) {
  std::vector<Statement*> uncounted;
  double missing = 0;
  double surplus = 0;
  for (StatementClass& one : classes) {
    Statement& statement = one.statement;
    const std::vector<Token> tokens = scan(statement.sql, dialect);
    if (statement.nested || is_control(tokens) || is_sleep(tokens)) continue;
    const auto calls = static_cast<double>(statement.calls);
    if (statement.counted) {
      surplus += std::max(0.0, calls - static_cast<double>(statement.latency_ms.count()));
    } else {
      missing += calls;
      uncounted.push_back(&statement);
    }
  }
  for (Statement* statement : uncounted)
    statement->work.server_ms = statement->latency_ms.sum() * std::max(0.0, 1 - surplus / missing);
}

bool can_nest(const Statement& statement) {
  if (statement.nested) return false;
  if (!statement.shape || statement.shape->accesses.empty()) return true;
  return !statement.shape->functions.empty() || writes(statement.shape);
}

// Not so a read that calls only the server's own functions, such as count() or now().
bool is_likely_to_nest(const Statement& statement, const Catalog& catalog) {
  if (!statement.shape || statement.shape->accesses.empty() || writes(statement.shape)) return true;
  return std::ranges::any_of(catalog.functions, [&](const Definition& function) {
    return std::ranges::count(statement.shape->functions, function.name.name) > 0;
  });
}

// A function that sleeps until there is work takes no time of the server's. A sleep inside a write,
// as in a trigger, holds that write's locks, and stays.
void leave_out_long_polls(std::vector<StatementClass>& classes, const Catalog& catalog) {
  std::set<std::string> sleepers;
  for (const Definition& function : catalog.functions) {
    if (lower_case(function.sql).find("pg_sleep") != std::string::npos)
      sleepers.insert(function.name.name);
  }
  std::vector<Work*> polls;
  std::vector<Work*> sleeps;
  double polling_ms = 0;
  double sleeping_ms = 0;
  for (StatementClass& one : classes) {
    Statement& statement = one.statement;
    if (statement.nested && is_sleep(scan(statement.sql, catalog.dialect))) {
      sleeps.push_back(&statement.work);
      sleeping_ms += statement.work.server_ms;
    } else if (!statement.nested && statement.shape && !writes(statement.shape) &&
               std::ranges::any_of(statement.shape->functions, [&](const std::string& name) {
                 return sleepers.contains(name);
               })) {
      polls.push_back(&statement.work);
      polling_ms += statement.work.server_ms;
    }
  }
  const double idle_ms = std::min(polling_ms, sleeping_ms);
  for (Work* poll : polls) poll->server_ms *= 1 - ratio(idle_ms, polling_ms);
  for (Work* sleep : sleeps) sleep->server_ms *= 1 - ratio(idle_ms, sleeping_ms);
}

void add_caller(Statement& nested, const Statement& caller) {
  if (nested.caller.empty() && nested.function && caller.shape &&
      std::ranges::count(caller.shape->functions, nested.function->name) > 0) {
    nested.caller = caller.sql;
  }
  nested.weight =
      nested.operations.empty() ? caller.weight : std::max(nested.weight, caller.weight);
  for (const std::string& operation : caller.operations) add_once(nested.operations, operation);
}

// The server does not say who called whom. A caller's work includes that of what it calls.
void find_callers(Statement& nested, const std::vector<StatementClass>& classes,
                  const Catalog& catalog) {
  for (const double least : {nested.work.buffers, 0.0}) {
    for (const bool only_likely : {true, false}) {
      for (const StatementClass& other : classes) {
        if (!can_nest(other.statement) || other.statement.work.buffers < least) continue;
        if (only_likely && !is_likely_to_nest(other.statement, catalog)) continue;
        add_caller(nested, other.statement);
      }
      if (!nested.operations.empty()) return;
    }
  }
}

}  // namespace

std::vector<db::StatementCounters> counted_between(
    const std::vector<db::StatementCounters>& before,
    const std::vector<db::StatementCounters>& after) {
  // Two entries can share a text, as when a table is made anew.
  std::map<std::pair<bool, std::string>, db::StatementCounters> sums;
  for (const db::StatementCounters& one : after) {
    const auto [sum, is_new] = sums.try_emplace({one.nested, one.sql}, one);
    if (is_new) continue;
    sum->second.calls += one.calls;
    sum->second.work += one.work;
  }
  for (const db::StatementCounters& one : before) {
    const auto sum = sums.find({one.nested, one.sql});
    // Fewer calls than before: the entry was evicted or reset, and counts from zero.
    if (sum == sums.end() || sum->second.calls < one.calls) continue;
    sum->second.calls -= one.calls;
    sum->second.work += one.work * -1;
  }
  std::vector<db::StatementCounters> counted;
  for (auto& [key, sum] : sums) {
    if (sum.calls > 0) counted.push_back(std::move(sum));
  }
  return counted;
}

std::vector<StatementClass> classify(const std::vector<SentStatement>& sent,
                                     const std::vector<db::StatementCounters>& counted,
                                     std::vector<Operation>& operations, Dialect dialect) {
  const Groups groups = group(sent, counted, dialect);
  const CallsByOperation unmatched = owners_of_unmatched(groups, operations);
  for (Operation& operation : operations) {
    if (operation.ok > 0) operation.work.emplace();
  }
  std::vector<StatementClass> classes;
  for (const auto& [key, group] : groups) {
    const bool nested = key.first;
    const CallsByOperation& calls = nested || !group.calls.empty() ? group.calls : unmatched;
    if (group.counted) share_out(group, calls, operations);
    classes.push_back(class_of(group, calls, dialect));
    classes.back().statement.weight =
        group.logged_calls.empty() ? weight_of(calls, operations) : weight_in_log(group.sent);
  }
  time_the_uncounted(classes, dialect);
  for (Operation& operation : operations) {
    // The text of a call to a function does not show that it writes.
    const bool wrote_unseen =
        operation.commits == 0 && operation.work && operation.work->wal_bytes >= 50;
    if (wrote_unseen) operation.commits = operation.ok;
  }
  std::ranges::stable_sort(classes, std::greater(),
                           [](const StatementClass& one) { return one.statement.work.buffers; });
  return classes;
}

void add_shapes(std::vector<StatementClass>& classes, const Catalog& catalog) {
  shapes::States states(catalog);
  std::map<std::string, std::pair<std::string, Relation>> in_functions;
  for (const Definition& function : catalog.functions) {
    for (const shapes::Embedded& one : shapes::statements_in(function))
      in_functions.try_emplace(class_key(one.sql, catalog.dialect), one.sql, function.name);
  }
  for (StatementClass& one : classes) {
    const auto written = in_functions.find(class_key(one.statement.source, catalog.dialect));
    if (one.statement.nested && written != in_functions.end())
      std::tie(one.statement.source, one.statement.function) = written->second;
    one.statement.shape = shapes::shape_of(one.statement.source, catalog);
    if (one.statement.shape) states.learn(one.statement.source, *one.statement.shape);
  }
  for (StatementClass& one : classes) {
    if (one.statement.shape) states.keep_in(*one.statement.shape);
    if (one.statement.nested) find_callers(one.statement, classes, catalog);
  }
  leave_out_long_polls(classes, catalog);
}

}  // namespace headroom::analyzer
