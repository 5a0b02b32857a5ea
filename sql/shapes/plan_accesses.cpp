#include "sql/shapes/plan_accesses.h"

#include <algorithm>
#include <set>

#include "sql/shapes/clauses.h"
#include "sql/shapes/expression.h"
#include "sql/shapes/shape_builder.h"

namespace headroom::shapes {
namespace {

template <class T>
void include(std::vector<T>& items, const T& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

// Reads clauses for one scan. Its own columns lose their alias, so that only others have one.
class ScanReader {
 public:
  ScanReader(const PlanNode& scan, const Table& table, const std::set<std::string>& aliases)
      : scan_(scan),
        table_(table),
        aliases_(aliases),
        scope_{.sources = {builder_.add_table(table)}} {}

  // `above` are the steps that its rows pass, the nearest last.
  Access read(const std::vector<const PlanNode*>& above) && {
    read_conditions(scan_);
    for (const std::string& output : scan_.clauses.outputs) mark_read(parsed("", output));
    bool keeps_rows = true;
    for (auto step = above.rbegin(); step != above.rend() && !(*step)->table; ++step) {
      keeps_rows = keeps_rows && (*step)->operation != "Aggregate";
      if (!keeps_rows) break;
      read_conditions(**step);
      if (!access().sorted && !access().limited) read_order(**step);
      access().limited |= (*step)->operation == "Limit";
    }
    return std::move(builder_).finish().accesses.front();
  }

 private:
  Access& access() { return builder_.access(0); }

  // Above an Append, a partition's columns go by its parent's alias, which no scan has.
  bool is_own_alias(Tokens tokens, std::size_t at) const {
    if (!tokens[at].is_name() || !token_at(tokens, at + 1).is(".") ||
        token_at(tokens, at - 1).is_any({":", "."}) || token_at(tokens, at + 3).is("(")) {
      return false;
    }
    const std::string name = tokens[at].value();
    return name == scan_.clauses.alias ||
           (*scan_.table != table_.name && !aliases_.contains(name) &&
            find_column(table_, token_at(tokens, at + 2).value()));
  }

  // An empty node where the text is the plan's own notation, as "(SubPlan 1)" is.
  Node parsed(const std::string& clause, std::string_view text) const {
    const std::vector<Token> tokens = scan(text, Dialect::postgres);
    std::string sql = "SELECT " + clause;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].spaced) sql += ' ';
      if (is_own_alias(tokens, at)) {
        ++at;
      } else if (tokens[at].is("(") && token_at(tokens, at + 1).is("initplan")) {
        sql += "$1";  // (InitPlan 1).col1
        at += 5;
      } else {
        sql += tokens[at].text;
      }
    }
    return parse(sql).value_or(Node()).front();
  }

  void mark_read(const Node& node) {
    for (const Reference& one : columns_in(node, scope_)) builder_.mark_read(one.column);
  }

  static bool names_another_table(const Node& condition) {
    bool names = false;
    walk(condition, [&](const Node& node) { return !(names |= node["fields"].size() > 1); });
    return names;
  }

  void read_conditions(const PlanNode& step) {
    std::vector<Key> joined;
    for (const std::string& text : step.clauses.conditions) {
      const std::vector<Token> tokens = scan(text, Dialect::postgres);
      for (const Tokens conjunct : split_conjuncts(tokens)) {
        const Node select = parsed("WHERE ", text_of(conjunct));
        const Node& clause = select["whereClause"];
        const bool joins = names_another_table(clause);
        for (const auto& arms : choices_of(clause, scope_)) builder_.add_choice(arms);
        for (Condition& condition : conditions_of(clause, scope_)) {
          Filter& filter = condition.filter;
          if (joins && filter.comparison == Comparison::equal) {
            filter.comparison = Comparison::join;
            include(joined, filter.expression.empty() ? Key{filter.column}
                                                      : Key{.expression = filter.expression});
          }
          // A test of our columns alone, above an outer join, is not about stored rows.
          if (joins || &step == &scan_) builder_.add(condition);
        }
      }
    }
    if (!joined.empty()) include(access().joins, joined);
  }

  void read_order(const PlanNode& step) {
    for (const std::string& text : step.clauses.sort_keys) {
      access().sorted = true;
      const Node select = parsed("ORDER BY ", text);
      const Node& item = select["sortClause"].front();
      const std::optional<Term> term = term_of(item["node"], scope_);
      if (!term) return;
      Key key = directed_key(item["sortby_dir"], item["sortby_nulls"]);
      key.expression = term->expression;
      if (key.expression.empty()) key.column = term->reference.column.name;
      access().order.push_back(key);
    }
  }

  const PlanNode& scan_;
  const Table& table_;
  const std::set<std::string>& aliases_;
  ShapeBuilder builder_;
  Scope scope_;
};

// Of the statement's mentions of the table, the one whose conditions are most like the scan's.
const Access* mention_for(const Access& planned, const Shape& shape) {
  const auto columns_of = [](const Access& access) {
    std::set<std::string> columns;
    for (const Filter& filter : access.filters) columns.insert(filter.column);
    for (const Key& key : access.order) columns.insert(key.column);
    return columns;
  };
  const std::set<std::string> wanted = columns_of(planned);
  const Access* best = nullptr;
  double most = -1;
  for (const Access& access : shape.accesses) {
    if (access.table != planned.table || access.write == Write::insert) continue;
    const std::set<std::string> own = columns_of(access);
    const auto shared = static_cast<double>(
        std::ranges::count_if(own, [&](const std::string& one) { return wanted.contains(one); }));
    const double likeness = shared + 1 / (2 + static_cast<double>(own.size()) - shared);
    if (likeness > most) best = &access;
    most = std::max(most, likeness);
  }
  return best;
}

// A plan made for one call shows its parameters as constants, so the text alone gives the states.
Access merged(Access planned, const Access& written) {
  Access access = written;
  for (Filter& filter : planned.filters) {
    const bool is_known = std::ranges::any_of(written.filters, [&](const Filter& other) {
      return other.column == filter.column && other.expression == filter.expression &&
             other.comparison != Comparison::other;
    });
    const bool is_test = !filter.expression.empty() && !filter.constants.empty();
    if (is_known || is_test) continue;
    filter.constants.clear();
    // The text does not show a cast that hides the column.
    if (!filter.expression.empty()) {
      std::erase(access.filters, Filter{filter.column, filter.comparison});
    }
    include(access.filters, filter);
  }
  if (access.choices.empty()) access.choices = std::move(planned.choices);
  access.joins = std::move(planned.joins);
  if (planned.order.size() > (access.limited ? access.order.size() : 0)) {
    access.order = std::move(planned.order);
    access.sorted = true;
  }
  return access;
}

struct AccessFinder {
  const std::optional<Shape>& written;
  const States& states;
  const Catalog& catalog;
  std::set<std::string> aliases;

  void visit(PlanNode& step, std::vector<const PlanNode*> above) const {
    if (step.is_subquery) above.clear();
    const Table* table = step.table ? catalog.find_table(*step.table) : nullptr;
    if (table && step.operation.ends_with("Scan") && !step.clauses.alias.empty() &&
        step.loops > 0) {
      Access planned = ScanReader(step, *table, aliases).read(above);
      states.keep_in(planned);
      const Access* mention = written ? mention_for(planned, *written) : nullptr;
      step.access = mention ? merged(std::move(planned), *mention) : planned;
    }
    above.push_back(&step);
    for (PlanNode& child : step.children) visit(child, above);
  }
};

}  // namespace

void add_accesses(PlanNode& plan, const std::optional<Shape>& written, const States& states,
                  const Catalog& catalog) {
  AccessFinder finder{written, states, catalog};
  for (const PlanNode* step : steps_of(plan)) finder.aliases.insert(step->clauses.alias);
  finder.visit(plan, {});
}

}  // namespace headroom::shapes
