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

}  // namespace

std::vector<CapturedStatement> statements_in_production(const Traffic& traffic, const Forms& forms,
                                                        const std::vector<Cluster>& clusters,
                                                        const Watched& watched, db::Source& source,
                                                        const std::string& search_path) {
  const Recording& recording = traffic.recording;
  std::map<const Form*, FormTime> times;
  for (std::size_t at = 0; at < recording.transactions.size(); ++at) {
    const auto& statements = recording.transactions[at].statements;
    for (std::size_t step = 0; step < statements.size(); ++step) {
      FormTime& time = times[&forms.of(at, step)];
      time.ms += traffic.weight_of(at) * statements[step].ms.value_or(0);
      if (!traffic.is_sampled())
        time.longest_ms = std::max(time.longest_ms, std::optional<double>(statements[step].ms));
    }
  }
  std::set<std::size_t> in_scripts;
  for (const Cluster& cluster : clusters) {
    for (const Cluster::Step& step : cluster.steps) in_scripts.insert(step.form->statement_class);
  }

  std::map<std::string, CapturedStatement> by_key;
  std::map<std::string, const Form*> examples;
  for (const Form& form : forms.all()) {
    const Slotted call = forms.slotted(*form.example);
    std::vector<Tokens> parts = parts_of(call.tokens);
    const bool is_whole = parts.size() == 1;
    std::erase_if(parts, is_control);
    for (const Tokens part : parts) {
      const std::string key = class_key(text_of(part), Dialect::postgres);
      const auto [entry, is_new] = by_key.try_emplace(key);
      CapturedStatement& statement = entry->second;
      const std::string left_out =
          !form.left_out.empty() ? form.left_out
          : in_scripts.contains(form.statement_class)
              ? ""
              : "is sent only by kinds of transaction that are too rare to keep";
      // A statement that we do not understand may hold values where no mask looks for them.
      if (is_new)
        statement = {.sql = form.left_out.empty() || is_query(part)
                                ? normalize(text_of(part), Dialect::postgres)
                                : std::string(part[0].text),
                     .left_out = left_out};
      if (left_out.empty()) statement.left_out.clear();
      const db::StatementCounters* counted = watched.find(key);
      statement.calls += form.calls;
      statement.total_ms += times[&form].ms > 0 ? ratio(times[&form].ms, parts.size())
                            : counted ? form.calls * ratio(counted->work.server_ms, counted->calls)
                                      : 0;
      statement.longest_ms = std::max(statement.longest_ms, times[&form].longest_ms);
      if (counted) {
        statement.rows = rounded(ratio(counted->work.rows, counted->calls));
        statement.buffers = rounded(ratio(counted->work.buffers, counted->calls));
      }
      if (is_whole && left_out.empty() &&
          (!examples.contains(key) || form.calls > examples[key]->calls))
        examples[key] = &form;
    }
  }

  std::vector<std::pair<std::string, CapturedStatement>> ranked(by_key.begin(), by_key.end());
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& one) { return one.second.total_ms; });
  std::vector<CapturedStatement> all;
  const auto end = Clock::now() + kLongestPlanning;
  for (auto& [key, statement] : ranked) {
    if (all.size() == kMostListedStatements)
      all.push_back({.sql = "(the rest)", .left_out = "is one of too many different statements"});
    if (all.size() > kMostListedStatements) {
      all.back().calls += statement.calls;
      all.back().total_ms += statement.total_ms;
      continue;
    }
    const Recording::Statement* call = examples.contains(key) ? examples[key]->example : nullptr;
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
