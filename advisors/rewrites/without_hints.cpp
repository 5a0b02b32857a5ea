#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

namespace headroom::advisors::rewrites {
namespace {

// The hint that starts at that token, if one does.
Tokens hint_at(Tokens tokens, std::size_t at) {
  const Tokens rest = tokens.subspan(at);
  if (rest[0].is("indexed") && token_at(rest, 1).is("by") && rest.size() > 2) return rest.first(3);
  if (rest[0].is("not") && token_at(rest, 1).is("indexed")) return rest.first(2);
  if (!rest[0].is_any({"use", "force", "ignore"}) || !token_at(rest, 1).is_any({"index", "key"}))
    return {};
  const std::size_t open = find_outermost(rest, {"("});
  return open == rest.size() ? Tokens()
                             : shapes::through(rest.first(1), shapes::bracket_at(rest, open));
}

}  // namespace

std::vector<Rewritten> without_hints(const Written& statement, const Catalog& /*catalog*/) {
  constexpr const char* kDiffers =
      "Rows with no ORDER BY to settle their order may come in another.";
  const Tokens tokens = statement.tokens();
  std::vector<Rewritten> forms;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Tokens hint = hint_at(tokens, at);
    if (hint.empty()) continue;
    forms.push_back({statement.with(hint, ""),
                     fmt::format("Take out the hint {} after {} (hint {} of the statement).",
                                 text_of(hint), token_at(tokens, at - 1).text, forms.size() + 1),
                     kDiffers});
  }
  if (forms.size() < 2) return forms;
  std::string bare = statement.sql();
  for (std::size_t at = tokens.size(); at-- > 0;) {
    const Tokens hint = hint_at(tokens, at);
    if (!hint.empty()) bare.erase(statement.start_of(hint), text_of(hint).size());
  }
  forms.push_back({bare, "Take out all of the statement's index hints.", kDiffers});
  return forms;
}

}  // namespace headroom::advisors::rewrites
