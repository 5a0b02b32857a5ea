#include "advisors/rewrites/places.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/candidates.h"
#include "advisors/indexes/facts.h"
#include "sql/mask.h"
#include "sql/message.h"
#include "sql/shapes/shape.h"
#include "sql/shapes/state_constants.h"

namespace headroom::advisors::rewrites {
namespace {

bool holds_password(const std::string& text, Dialect dialect) {
  return without_secrets(text, dialect) != text;
}

std::vector<CreateIndex> indexes_for(const std::string& sql, const Run& run) {
  constexpr std::size_t kMostIndexes = 4;
  Shape shape =
      shapes::shape_of(Written(sql, run.server.dialect).plain(), run.catalog).value_or(Shape{});
  shapes::states_in(run.statements, run.catalog).keep_in(shape);
  std::vector<CreateIndex> indexes;
  for (const Access& access : shape.accesses)
    indexes::add_all(indexes, indexes::candidates_for(access, run));
  indexes.resize(std::min(indexes.size(), kMostIndexes));
  return indexes;
}

Rewrite rewrite_at(const std::vector<Place>& places, Pattern* pattern, std::size_t number,
                   const Catalog& catalog) {
  const auto form_of = [pattern, number,
                        own = std::make_shared<const Catalog>(catalog)](const std::string& sql) {
    const std::vector<Rewritten> forms = pattern(Written(sql, own->dialect), *own);
    return number < forms.size() ? std::optional(forms[number].sql) : std::nullopt;
  };
  Rewrite rewrite{.before = places.front().sql, .after = form_of(places.front().sql).value_or("")};
  for (const Place& place : places) {
    const std::optional<std::string> other = form_of(place.sql);
    if (other && place.edit.to > 0) rewrite.edits.push_back(place.edit_to(*other));
  }
  const bool is_in_a_function = !rewrite.edits.empty() && rewrite.edits.front().file.empty();
  if (!is_in_a_function) rewrite.of_a_call = std::make_shared<const Rewrite::OfACall>(form_of);
  return rewrite;
}

}  // namespace

Edit Place::edit_to(const std::string& other_sql) const {
  constexpr std::string_view kSelect = "SELECT ";
  Edit changed = edit;
  changed.text =
      verb && other_sql.starts_with(kSelect) ? *verb + other_sql.substr(kSelect.size()) : other_sql;
  if (!into.empty()) changed.text += " " + into;
  return changed;
}

std::vector<Place> places_in(const ScriptText& script, Dialect dialect) {
  std::vector<Place> places;
  if (holds_password(script.text, dialect)) return places;
  places.reserve(script.statements.size());
  for (const auto& [from, to] : script.statements)
    places.push_back({script.text.substr(from, to - from), {script.path, script.text, from, to}});
  return places;
}

std::vector<Place> places_in(const Definition& function) {
  std::vector<Place> places;
  for (const shapes::Embedded& one : shapes::statements_in(function)) {
    if (holds_password(one.sql, Dialect::postgres)) return {};
    if (one.to == 0) continue;
    Place& place = places.emplace_back(Place{
        one.sql, {"", function.sql, one.from, one.to}, std::nullopt, one.into, one.in_plpgsql});
    if (one.performs) place.verb = "PERFORM ";
    const std::vector<Token> tokens = scan(one.sql, Dialect::postgres);
    if (token_at(tokens, 0).is_any({"select", "with", "insert", "update", "delete"})) continue;
    place.sql.insert(0, "SELECT ");  // it is an expression
    place.verb = "";
  }
  return places;
}

std::vector<Place> places_of(const Statement& statement, const Run& run) {
  const Dialect dialect = run.server.dialect;
  std::vector<Place> places;
  for (const ScriptText& script : run.scripts) {
    if (!statement.nested)
      std::ranges::move(places_in(script, dialect), std::back_inserter(places));
  }
  for (const Definition& function : run.catalog.functions) {
    if (function.name == statement.function)
      std::ranges::move(places_in(function), std::back_inserter(places));
  }
  const std::string key = class_key(statement.sql, dialect);
  std::erase_if(places, [&](const Place& place) {
    const std::string sql = Written(place.sql, dialect).plain();
    return class_key(place.verb == "" ? sql.substr(sql.find(' ')) : sql, dialect) != key;
  });
  if (places.empty()) places = {{statement.source.empty() ? statement.sql : statement.source}};
  return places;
}

std::string shown(const std::string& sql, Dialect dialect) {
  return shows_literals() ? without_secrets(sql, dialect) : masked_sql(sql, dialect);
}

std::vector<Option> options_for(const std::vector<Pattern*>& patterns,
                                const std::vector<Place>& places, const Statement& sent,
                                const Run& run) {
  const Dialect dialect = run.server.dialect;
  const Place& place = places.front();
  const Written written(place.sql, dialect);
  const bool can_be_tried = place.edit.to > 0 || (sent.logged && place.sql == sent.source);
  std::vector<Option> options;
  std::vector<Option> with_indexes;
  for (Pattern* pattern : patterns) {
    const std::vector<Rewritten> forms = pattern(written, run.catalog);
    for (std::size_t number = 0; number < forms.size(); ++number) {
      const Rewritten& form = forms[number];
      Option option{.action = form.action};
      if (!form.differs.empty()) option.caveats = {form.differs};
      if (!form.sql.empty())
        option.snippets = {{"The statement", shown(place.sql, dialect)},
                           {"Rewritten", shown(form.sql, dialect)}};
      if (form.sql.empty() || !can_be_tried) {
        options.push_back(option);
        continue;
      }
      Rewrite rewrite = rewrite_at(places, pattern, number, run.catalog);
      rewrite.sent = sent.sql;
      rewrite.repeats = form.repeats;
      option.change = {rewrite};
      options.push_back(option);
      for (const CreateIndex& index : indexes_for(form.sql, run)) {
        Option& indexed = with_indexes.emplace_back(option);
        indexed.change.emplace_back(index);
        indexed.action += fmt::format(" It needs an index on {}.", indexes::describe(index));
      }
    }
  }
  std::ranges::move(with_indexes, std::back_inserter(options));
  return options;
}

}  // namespace headroom::advisors::rewrites
