#include "analyzer/privacy.h"

#include <algorithm>

#include "analyzer/sql/normalize.h"
#include "analyzer/sql/shape.h"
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

void hide_predicate(Index& index, const Catalog& catalog) {
  Shape shape{.accesses = {{.table = index.table, .filters = index.filters}}};
  keep_state_constants(shape, catalog);
  index.filters = std::move(shape.accesses.front().filters);
  const auto is_private = [&](const Token& token) {
    return token.is_literal() && std::ranges::none_of(index.filters, [&](const Filter& filter) {
             return holds(filter, token);
           });
  };
  if (std::ranges::none_of(scan(index.predicate, catalog.dialect), is_private)) return;
  index.predicate = without_literals(index.predicate);
  index.definition = without_literals(index.definition);
}

}  // namespace

void hide_remaining_literals(Report& report) {
  if (!report.run) return;
  Run& run = *report.run;
  for (Operation& operation : run.operations) hide_error(operation, report);
  for (Index& index : run.catalog.indexes) hide_predicate(index, run.catalog);
}

}  // namespace headroom::analyzer
