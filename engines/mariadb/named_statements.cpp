#include "engines/mariadb/named_statements.h"

#include <fmt/core.h>

#include "base/text.h"

namespace headroom::mariadb {

void NamedStatements::note(Tokens tokens, const Ask& ask) {
  if (token_at(tokens, 1).is("prepare")) texts_.erase(lower_case(token_at(tokens, 2).value()));
  if (!token_at(tokens, 0).is("prepare") || !token_at(tokens, 2).is("from")) return;
  const std::string name = lower_case(tokens[1].value());
  const db::Result text =
      ask(fmt::format("SELECT convert({} USING utf8mb4)", text_of(tokens.subspan(3))));
  texts_.erase(name);
  if (!text.rows.empty() && text.rows[0][0]) texts_[name] = *text.rows[0][0];
}

std::optional<std::string> NamedStatements::run_by(Tokens tokens) const {
  if (!token_at(tokens, 0).is("execute")) return std::nullopt;
  const auto found = texts_.find(lower_case(token_at(tokens, 1).value()));
  return found == texts_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace headroom::mariadb
