#include "analyzer/privacy.h"

#include <algorithm>

#include "analyzer/sql/normalize.h"
#include "analyzer/sql/state_constants.h"
#include "model/message.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

void replace_in(std::string& text, const std::string& part, const std::string& other) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += other.size()) {
    text.replace(at, part.size(), other);
  }
}

// A timeout, a deadlock or a lost connection quotes no value.
void hide_error(Operation& operation, Report& report) {
  std::string& error = operation.first_error;
  if (error.empty() || count_of(operation.errors, FailureKind::other) == 0) return;
  const std::string masked = masked_with_hint(error);
  for (Finding& finding : report.findings) {
    for (std::string& sentence : finding.evidence) replace_in(sentence, error, masked);
  }
  if (report.partial) replace_in(*report.partial, error, masked);
  error = masked;
}

bool holds(const Filter& filter, const Token& literal) {
  const auto is_in = [&](const std::string& text) {
    return text.find(literal.text) != std::string::npos;
  };
  return is_in(filter.expression) || std::ranges::any_of(filter.constants, is_in);
}

void hide_values(Index& index, const States& states, Dialect dialect) {
  Shape shape{.accesses = {{.table = index.table, .filters = index.filters}}};
  states.keep_in(shape);
  index.filters = std::move(shape.accesses.front().filters);
  const auto is_private = [&](const Token& token) {
    return token.is_literal() && std::ranges::none_of(index.filters, [&](const Filter& filter) {
             return holds(filter, token);
           });
  };
  bool hides = std::ranges::any_of(scan(index.predicate, dialect), is_private);
  if (hides) index.predicate = without_literals(index.predicate);
  for (Key& key : index.keys) {
    // "?" is an expression that we could not write out, and so cannot vouch for.
    if (key.expression != "?" && holds_no_data(key.expression)) continue;
    key.expression = without_literals(key.expression);
    hides = true;
  }
  if (hides) index.definition = without_literals(index.definition);
}

}  // namespace

void hide_remaining_literals(Report& report) {
  if (!report.run) return;
  Run& run = *report.run;
  for (Operation& operation : run.operations) hide_error(operation, report);
  States states(run.catalog);
  for (const Statement& statement : run.statements) {
    if (statement.shape) states.recall(*statement.shape);
  }
  for (Index& index : run.catalog.indexes) hide_values(index, states, run.catalog.dialect);
}

}  // namespace headroom::analyzer
