#include "analyzer/live/workload.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzer/live/constants.h"
#include "analyzer/live/uncounted.h"
#include "analyzer/statements.h"
#include "base/statistics.h"
#include "model/limits.h"
#include "model/server/live.h"
#include "sql/kinds.h"
#include "sql/mask.h"
#include "sql/message.h"
#include "sql/shapes/shape.h"
#include "sql/shapes/state_constants.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

using Classes = std::vector<StatementClass>;

Classes classes_of(const std::vector<db::StatementCounters>& counted, Dialect dialect) {
  std::vector<Operation> none;
  return classify({}, counted, none, dialect);
}

// In a few calls a number that varies may well be the same by chance.
std::string constant_text(const Sample& sample, Dialect dialect) {
  constexpr std::uint64_t kEnoughTexts = 5;
  return sample.texts < kEnoughTexts ? without_numbers(sample.constant, dialect) : sample.constant;
}

// A password can be in any statement that is not a query.
void add_sample(StatementClass& one, const Sample& sample, bool shows_literals, Dialect dialect) {
  Statement& statement = one.statement;
  statement.longest_ms = std::max(statement.longest_ms.value_or(0), sample.longest_ms);
  if (shows_literals && is_query(scan(sample.first, dialect)) && !may_hold_password(sample.first)) {
    statement.example = sample.first;
  }
}

// What could not be paired between our samples and the server's counts.
struct Unpaired {
  std::vector<const Sample*> samples;
  double most_counted_ms = 0;    // of one class that has no sample
  CountedCalls counted;          // of all such classes
  std::vector<Statement> parts;  // of classes whose samples took far longer than was counted

  void add_unsampled(const Statement& statement, Dialect dialect) {
    most_counted_ms = std::max(most_counted_ms, statement.work.server_ms);
    if (is_control(scan(statement.sql, dialect))) return;
    counted.calls += static_cast<double>(statement.calls);
    counted.ms += statement.work.server_ms;
  }
};

// The server does not count a call that fails. So a statement that ends again and again after about
// the same time, is never counted, and has a rollback for each call, is being cut off.
bool is_cut_off(const Sample& sample, const Unpaired& unpaired, const Live& live, Dialect dialect) {
  constexpr double kLongMs = 100;
  constexpr double kLeastMs = 10;
  const std::vector<double>& ended = sample.ended_ms;
  const auto calls = static_cast<double>(ended.size());
  const double rollbacks = live.counts.rollbacks.value_or(0);
  if (calls < 2 || !is_query(scan(sample.first, dialect)) || rollbacks < calls / 2) return false;
  if (sample.longest_ms >= kLongMs && median(ended) >= sample.longest_ms / 2) return true;
  // A call that is shorter than the time between looks is seen once, at any age. It takes more of
  // those, and no class that could be this one under another spelling.
  return calls >= 5 && sample.longest_ms >= kLeastMs && median(ended) >= sample.longest_ms / 4 &&
         unpaired.most_counted_ms < sample.total_ms;
}

void note_timeouts(Statement& statement, const Sample& sample) {
  const std::vector<double>& ended = sample.ended_ms;
  const bool waited = 2 * sample.ended_waiting > ended.size();
  statement.errors[waited ? FailureKind::lock_timeout : FailureKind::timeout] = ended.size();
  for (const double ms : ended) statement.failed_ms.record(ms);
}

StatementClass class_of(const Sample& sample, Dialect dialect) {
  const std::string text = constant_text(sample, dialect);
  return {.statement = {.sql = normalize(sample.first, dialect) + (sample.cut_off ? " …" : ""),
                        .source = sample.cut_off ? whole_part_of(text, dialect) : text}};
}

// `share` of the sample's time, as a statement of which nothing else is known.
void set_uncounted(Statement& statement, const Sample& sample, double share, const Run& run) {
  const double ms = share * sampled_ms(sample, run);
  statement.counted = false;
  statement.calls = std::max<std::uint64_t>(
      sample.calls, std::llround(ms * ratio(sample.calls, sample.total_ms)));
  statement.work.server_ms = ms;
}

// A sample that is cut off may be of several classes.
std::vector<Statement> uncounted_parts(const std::map<StatementClass*, const Sample*>& paired,
                                       const Run& run) {
  constexpr double kLeastLoad = 0.05;  // of one session; less may be one stall of the machine
  std::map<const Sample*, std::pair<const Statement*, CountedCalls>> by_sample;
  for (const auto& [one, sample] : paired) {
    auto& [statement, counted] = by_sample[sample];
    if (!statement) statement = &one->statement;
    counted.calls += static_cast<double>(one->statement.calls);
    counted.ms += one->statement.work.server_ms;
  }
  std::vector<Statement> parts;
  for (const auto& [sample, known] : by_sample) {
    const double share = uncounted_share({sample}, known.second, run);
    // Sampling alone can be out by half.
    if (!does_work(*sample, run.server.dialect) || share < 0.5 ||
        share * sampled_ms(*sample, run) < kLeastLoad * 1000 * run.load.seconds) {
      continue;
    }
    parts.push_back({.sql = known.first->sql, .name = "its uncounted part"});
    set_uncounted(parts.back(), *sample, share, run);
  }
  return parts;
}

using ClassesByKey = std::multimap<std::string, StatementClass*>;

// The classes that counted this sample's calls. MySQL keeps 1,024 bytes of a statement's tokens and
// does not mark the cut, so such a class takes the sample's text.
std::vector<StatementClass*> classes_for(const std::string& key, const Sample& sample,
                                         const ClassesByKey& by_key, Dialect dialect) {
  constexpr std::size_t kShortestCut = 800;
  std::vector<StatementClass*> found;
  const auto first = by_key.lower_bound(key);
  for (auto at = first; at != by_key.end(); ++at) {
    if (sample.cut_off ? !at->first.starts_with(key) : at->first != key) break;
    found.push_back(at->second);
  }
  if (!found.empty() || first == by_key.begin()) return found;
  const auto& [start, one] = *std::prev(first);
  if (one->statement.source.size() < kShortestCut || !key.starts_with(start)) return {};
  one->statement.sql = class_of(sample, dialect).statement.sql;
  return {one};
}

// Gives each class the constants of its sample.
Unpaired join_samples(Classes& classes, const Samples& samples, const Run& run,
                      bool shows_literals) {
  const Dialect dialect = run.server.dialect;
  ClassesByKey by_key;
  for (StatementClass& one : classes) {
    if (!one.statement.nested) by_key.emplace(class_key(one.statement.source, dialect), &one);
  }
  Unpaired unpaired;
  std::map<StatementClass*, const Sample*> best;
  for (const auto& [key, sample] : samples.by_key()) {
    const std::vector<StatementClass*> its_classes = classes_for(key, sample, by_key, dialect);
    for (StatementClass* one : its_classes) {
      const Sample*& chosen = best[one];
      if (!chosen || sample.texts > chosen->texts) chosen = &sample;
    }
    if (its_classes.empty() && sample.calls > 0) unpaired.samples.push_back(&sample);
  }
  for (const auto& [one, sample] : best) {
    const std::string text = constant_text(*sample, dialect);
    one->statement.source =
        sample->cut_off ? with_constants(one->statement.source, text, dialect) : text;
    add_sample(*one, *sample, shows_literals, dialect);
  }
  for (const auto& [key, one] : by_key) {
    if (!best.contains(one)) unpaired.add_unsampled(one->statement, dialect);
  }
  unpaired.parts = uncounted_parts(best, run);
  return unpaired;
}

// The server may have counted these samples under another spelling, as it does the parts of a
// compound statement. Only the time that no class could stand for is new.
void add_unpaired(Classes& classes, const Unpaired& unpaired, const Run& run, bool shows_literals) {
  constexpr double kLongMs = 1000;
  const Live& live = *run.live;
  const Dialect dialect = run.server.dialect;
  std::vector<const Sample*> short_ones;
  for (const Sample* sample : unpaired.samples) {
    StatementClass one = class_of(*sample, dialect);
    Statement& statement = one.statement;
    add_sample(one, *sample, shows_literals, dialect);
    if (live.statements_sampled) {
      statement.counted = false;
      statement.calls = sample->calls;
      statement.work.server_ms = sample->total_ms;
    } else if (is_cut_off(*sample, unpaired, live, dialect)) {
      note_timeouts(statement, *sample);
    } else if (!does_work(*sample, dialect)) {
      continue;
    } else if (sample->longest_ms >= kLongMs) {
      statement.weight = sampled_ms(*sample, run) / sample->longest_ms;
    } else {
      short_ones.push_back(sample);
      continue;
    }
    classes.push_back(std::move(one));
  }
  const bool evicts = live.counts.statement_evictions > 0;
  const double share = uncounted_share(short_ones, evicts ? CountedCalls{} : unpaired.counted, run);
  if (share <= 0) return;
  for (const Sample* sample : short_ones) {
    StatementClass& one = classes.emplace_back(class_of(*sample, dialect));
    add_sample(one, *sample, shows_literals, dialect);
    set_uncounted(one.statement, *sample, share, run);
  }
}

void add_longest(Classes& classes, const std::vector<db::StatementCounters>& counted,
                 Dialect dialect) {
  std::map<std::string, double> longest;
  for (const db::StatementCounters& one : counted) {
    if (!one.longest_ms) continue;
    double& ms = longest[class_key(one.sql, dialect)];
    ms = std::max(ms, *one.longest_ms);
  }
  for (StatementClass& one : classes) {
    const auto found = longest.find(class_key(one.statement.source, dialect));
    if (found != longest.end()) one.statement.longest_ms = found->second;
  }
}

// Where the server counts only the call of a costly function, the call stands for its statements.
void look_into_functions(Classes& classes, const Catalog& catalog) {
  constexpr double kCostlyBuffers = 100;
  for (StatementClass& one : classes) {
    std::optional<Shape>& shape = one.statement.shape;
    if (!shape || !shape->accesses.empty() ||
        ratio(one.statement.work.buffers, one.statement.calls) < kCostlyBuffers) {
      continue;
    }
    shapes::States states(catalog);
    for (const Definition& function : catalog.functions) {
      if (std::ranges::count(shape->functions, function.name.name) == 0) continue;
      for (const shapes::Embedded& embedded : shapes::statements_in(function)) {
        const Shape inner = shapes::shape_of(embedded.sql, catalog).value_or(Shape{});
        states.learn(embedded.sql, inner);
        std::ranges::copy(inner.accesses, std::back_inserter(shape->accesses));
      }
    }
    states.keep_in(*shape);
  }
}

// Shares the table's buffers out by time. We miss most short calls, so the calls that we saw get
// only their part; and none gets more than it could have touched in its time.
void estimate_buffers(Classes& classes, const Table& table) {
  constexpr double kMostBuffersInAMs = 5000;
  std::vector<Statement*> users;
  double calls = 0;
  double ms = 0;
  for (StatementClass& one : classes) {
    Statement& statement = one.statement;
    if (!statement.shape ||
        std::ranges::count(statement.shape->accesses, table.name, &Access::table) == 0)
      continue;
    users.push_back(&statement);
    calls += static_cast<double>(statement.calls);
    ms += statement.work.server_ms;
  }
  const TableActivity& activity = table.activity;
  // A statement may well scan twice, as a claim does that finds a row and then updates it.
  const double all_calls = (activity.whole_scans + activity.index_scans) / 2 + activity.inserts;
  const double seen = activity.buffers * std::min(1.0, ratio(calls, all_calls));
  for (Statement* statement : users) {
    Work& work = statement->work;
    work.buffers += std::min(seen * ratio(work.server_ms, ms), kMostBuffersInAMs * work.server_ms);
  }
}

std::vector<Statement> statements_of(Classes classes) {
  std::vector<Statement> statements;
  for (StatementClass& one : classes) statements.push_back(std::move(one.statement));
  std::ranges::stable_sort(statements, std::greater(),
                           [](const Statement& statement) { return statement.work.buffers; });
  return statements;
}

}  // namespace

std::vector<Statement> watched_statements(const std::vector<db::StatementCounters>& counted,
                                          const Samples& samples, const Run& run,
                                          bool shows_literals) {
  const Live& live = *run.live;
  const Dialect dialect = run.server.dialect;
  Classes classes = classes_of(counted, dialect);
  add_longest(classes, counted, dialect);
  const Unpaired unpaired = join_samples(classes, samples, run, shows_literals);
  add_unpaired(classes, unpaired, run, shows_literals);
  add_shapes(classes, run.catalog);
  for (StatementClass& one : classes) {
    if (one.statement.source.empty()) one.statement.shape.reset();
  }
  if (live.statements_sampled) {
    for (const Table& table : run.catalog.tables) estimate_buffers(classes, table);
  }
  const auto is_in_function = [](const StatementClass& one) {
    return one.statement.nested && one.statement.sql.find(" OPERATOR(") == std::string::npos;
  };
  if (std::ranges::none_of(classes, is_in_function)) look_into_functions(classes, run.catalog);
  for (const Statement& part : unpaired.parts) classes.push_back({.statement = part});
  return statements_of(std::move(classes));
}

std::vector<Statement> earlier_statements(const std::vector<db::StatementCounters>& totals,
                                          const std::vector<Statement>& watched,
                                          const Catalog& catalog) {
  const Dialect dialect = catalog.dialect;
  std::set<std::string> ran;
  for (const Statement& statement : watched) ran.insert(class_key(statement.sql, dialect));
  double buffers = 0;
  for (const db::StatementCounters& one : totals) buffers += one.nested ? 0 : one.work.buffers;
  Classes costly;
  Classes rest;
  for (StatementClass& one : classes_of(totals, dialect)) {
    const bool matters = ratio(one.statement.work.buffers, buffers) >= limits::kWarningShare &&
                         !ran.contains(class_key(one.statement.source, dialect));
    (matters ? costly : rest).push_back(std::move(one));
  }
  if (costly.empty()) return {};
  add_shapes(costly, catalog);
  std::ranges::move(rest, std::back_inserter(costly));
  return statements_of(std::move(costly));
}

}  // namespace headroom::analyzer
