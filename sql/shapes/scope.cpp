#include "sql/shapes/scope.h"

#include <algorithm>

namespace headroom::shapes {
namespace {

std::string qualifier_of(const Node& fields) {
  return fields.size() > 1 ? fields.children[fields.size() - 2].text : "";
}

}  // namespace

const Output* Source::find(const std::string& name) const {
  const auto found = std::ranges::find(columns, name, &Output::name);
  return found == columns.end() ? nullptr : &*found;
}

void Source::rename(const Node& names) {
  if (columns.size() < names.size()) columns.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names.children[i].text;
}

const Source* Scope::find_cte(const std::string& name) const {
  const auto found = std::ranges::find(ctes, name, &Source::alias);
  if (found != ctes.end()) return &*found;
  return outer ? outer->find_cte(name) : nullptr;
}

std::optional<Reference> resolve(const Node& node, const Scope& scope) {
  const Node& fields = node["fields"];
  if (node.kind != "ColumnRef" || fields.back().kind == "A_Star") return std::nullopt;
  const std::string& name = fields.back().text;
  const std::string qualifier = qualifier_of(fields);
  for (std::size_t i = 0; i < scope.sources.size(); ++i) {
    const Source& source = scope.sources[i];
    if (!qualifier.empty() && qualifier != source.alias) continue;
    if (const Output* column = source.find(name)) return Reference{&scope, i, *column};
    if (source.open && (!qualifier.empty() || name == source.alias)) {
      return Reference{&scope, i, {.name = name}};
    }
  }
  return scope.outer ? resolve(node, *scope.outer) : std::nullopt;
}

std::vector<Reference> columns_in(const Node& expression, const Scope& scope) {
  std::vector<Reference> found;
  walk(expression, [&](const Node& node) {
    const std::optional<Reference> column = resolve(node, scope);
    const auto is_known = [&](const Reference& other) { return other.is_same_column(*column); };
    if (column && column->scope == &scope && std::ranges::none_of(found, is_known)) {
      found.push_back(*column);
    }
    return node.field != "subselect";
  });
  return found;
}

std::vector<Output> expand_star(const Node& node, const Scope& scope) {
  std::vector<Output> columns;
  if (node.kind != "ColumnRef" || node["fields"].back().kind != "A_Star") return columns;
  const std::string qualifier = qualifier_of(node["fields"]);
  for (const Source& source : scope.sources) {
    if (!qualifier.empty() && qualifier != source.alias) continue;
    columns.insert(columns.end(), source.columns.begin(), source.columns.end());
  }
  return columns;
}

}  // namespace headroom::shapes
