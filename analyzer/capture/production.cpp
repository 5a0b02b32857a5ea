#include "analyzer/capture/production.h"

#include <algorithm>

#include "analyzer/capture/shape/vocabulary.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostListedStatements = 1000;
constexpr Duration kLongestPlanning = std::chrono::seconds(5);

struct FormTime {
  double ms = 0;
  std::optional<double> longest_ms;
};

// Without its locking clauses, which a login that only reads may not even plan. Empty unless it is
// one SELECT that writes nothing.
std::string plain_query(const std::string& sql) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  if (!token_at(tokens, 0).is_any({"select", "with"}) || is_write(tokens) ||
      has_word(tokens, {";", "into"}) || !std::ranges::all_of(tokens, &Token::closed)) {
    return "";
  }
  std::string query;
  bool in_lock = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].is("for") && token_at(tokens, at + 1).is_any({"update", "share", "no", "key"}))
      in_lock = true;
    if (tokens[at].is_any({")", "limit", "offset"})) in_lock = false;
    if (!in_lock) query += (tokens[at].spaced ? " " : "") + std::string(tokens[at].text);
  }
  return query;
}

std::map<const Form*, FormTime> times_of(const Traffic& traffic, const Forms& forms) {
  std::map<const Form*, FormTime> times;
  for (std::size_t at = 0; at < traffic.recording.transactions.size(); ++at) {
    const auto& statements = traffic.recording.transactions[at].statements;
    for (std::size_t step = 0; step < statements.size(); ++step) {
      FormTime& time = times[&forms.of(at, step)];
      time.ms += traffic.weight_of(at) * statements[step].ms.value_or(0);
      if (!traffic.is_sampled())
        time.longest_ms = std::max(time.longest_ms, std::optional<double>(statements[step].ms));
    }
  }
  return times;
}

struct Tallied {
  CapturedStatement statement;
  const Form* example = nullptr;  // the most frequent that is this statement alone
};

// `left_out` is why no script has the form, or empty.
void add_form(const Form& form, Tokens tokens, const FormTime& time, const std::string& left_out,
              const Watched& watched, std::map<std::string, Tallied>& by_key) {
  std::vector<Tokens> parts = parts_of(tokens);
  const bool is_example = parts.size() == 1 && left_out.empty();
  std::erase_if(parts, is_control);
  for (const Tokens part : parts) {
    const std::string key = class_key(text_of(part), Dialect::postgres);
    auto& [statement, example] = by_key[key];
    // A statement that we do not understand may hold values where no mask looks for them.
    if (statement.sql.empty()) {
      statement.sql = form.left_out.empty() || is_query(part)
                          ? normalize(text_of(part), Dialect::postgres)
                          : std::string(part[0].text);
      statement.left_out = left_out;
    }
    if (left_out.empty()) statement.left_out.clear();
    statement.calls += form.calls;
    statement.total_ms += ratio(time.ms, parts.size());
    statement.longest_ms = std::max(statement.longest_ms, time.longest_ms);
    if (const db::StatementCounters* counted = watched.find(key)) {
      if (time.ms == 0)
        statement.total_ms += form.calls * ratio(counted->work.server_ms, counted->calls);
      statement.rows = rounded(ratio(counted->work.rows, counted->calls));
      statement.buffers = rounded(ratio(counted->work.buffers, counted->calls));
    }
    if (is_example && (!example || form.calls > example->calls)) example = &form;
  }
}

// The most time first.
std::vector<Tallied> tally_of(const Traffic& traffic, const Forms& forms,
                              const std::vector<Cluster>& clusters, const Watched& watched) {
  std::set<std::size_t> in_scripts;
  for (const Cluster& cluster : clusters) {
    for (const Cluster::Step& step : cluster.steps) in_scripts.insert(step.form->statement_class);
  }
  std::map<const Form*, FormTime> times = times_of(traffic, forms);
  std::map<std::string, Tallied> by_key;
  for (const Form& form : forms.all()) {
    const bool is_rare = form.left_out.empty() && !in_scripts.contains(form.statement_class);
    add_form(
        form, forms.slotted(*form.example).tokens, times[&form],
        is_rare ? "is sent only by kinds of transaction that are too rare to keep" : form.left_out,
        watched, by_key);
  }
  std::vector<Tallied> ranked;
  ranked.reserve(by_key.size());
  for (auto& [key, one] : by_key) ranked.push_back(std::move(one));
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Tallied& one) { return one.statement.total_ms; });
  return ranked;
}

}  // namespace

std::vector<CapturedStatement> statements_in_production(const Traffic& traffic, const Forms& forms,
                                                        const std::vector<Cluster>& clusters,
                                                        const Watched& watched, db::Source& source,
                                                        const std::string& search_path) {
  std::vector<CapturedStatement> all;
  const auto end = Clock::now() + kLongestPlanning;
  for (auto& [statement, example] : tally_of(traffic, forms, clusters, watched)) {
    if (all.size() == kMostListedStatements)
      all.push_back({.sql = "(the rest)", .left_out = "is one of too many different statements"});
    if (all.size() > kMostListedStatements) {
      all.back().calls += statement.calls;
      all.back().total_ms += statement.total_ms;
      continue;
    }
    const Recording::Statement* call = example ? example->example : nullptr;
    const std::string query =
        call ? plain_query(with_values(forms.slotted(*call), call->parameters)) : "";
    if (!query.empty() && query.find(kUnknown) == std::string::npos && Clock::now() < end)
      statement.plan = outline_of(source.plan_of(query, search_path));
    statement.total_ms = rounded(statement.total_ms, 4);
    if (statement.longest_ms) statement.longest_ms = rounded(*statement.longest_ms);
    all.push_back(std::move(statement));
  }
  return all;
}

}  // namespace headroom::capture
