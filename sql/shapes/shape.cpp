#include "sql/shapes/shape.h"

#include <algorithm>

#include "sql/shapes/dialects/other_dialects.h"
#include "sql/shapes/dialects/translate.h"
#include "sql/shapes/result_order.h"
#include "sql/shapes/shape_builder.h"

namespace headroom::shapes {
namespace {

// Views that use views can multiply without bound.
constexpr int kMostViews = 64;

bool is_query(const Node& node) {
  return node.kind == "SelectStmt" || node.kind == "InsertStmt" || node.kind == "UpdateStmt" ||
         node.kind == "DeleteStmt" || node.kind == "MergeStmt";
}

int mentions(const Node& statement, const std::string& name) {
  int count = 0;
  walk(statement, [&](const Node& node) {
    if (node.kind == "RangeVar" && node["relname"].text == name) ++count;
    return true;
  });
  return count;
}

// The sources that a condition narrows. An outer join's ON spares the side that keeps its rows.
struct Span {
  std::size_t from = 0;
  std::size_t to = SIZE_MAX;

  bool holds(std::size_t source) const { return source >= from && source < to; }
};

class ShapeReader {
 public:
  explicit ShapeReader(const Catalog& catalog) : catalog_(catalog) {}

  Shape read(const Node& statements) && {
    for (const Node& statement : statements) {
      const bool wraps = statement.kind == "DeclareCursorStmt" || statement.kind == "CopyStmt";
      const Node& query = wraps ? statement["query"] : statement;
      if (is_query(query)) read_whole(query, nullptr);
      if (query.kind == "CallStmt") {
        builder_.add_function(query["funccall"]["funcname"].back().text);
      }
    }
    return std::move(builder_).finish();
  }

 private:
  void read_whole(const Node& query, const Scope* outer) {
    Source result = read_query(query, outer);
    builder_.seal(result);
  }

  // Result columns count as read only once the caller uses them.
  Source read_query(const Node& query, const Scope* outer) {
    Scope scope{.outer = outer};
    read_ctes(query, scope);
    if (query["larg"]) return read_set_operation(query, scope);
    return query["relation"] ? read_write(query, scope) : read_select(query, scope, false);
  }

  void read_ctes(const Node& query, Scope& scope) {
    const Node& with = query["withClause"];
    for (const Node& cte : with["ctes"]) {
      const std::string& name = cte["ctename"].text;
      if (with["recursive"]) scope.ctes.push_back({.alias = name, .open = true});
      Source result = read_query(cte["ctequery"], &scope);
      if (with["recursive"]) scope.ctes.pop_back();
      if (cte["ctematerialized"].text == "CTEMaterializeAlways" || mentions(query, name) != 1 ||
          cte["ctequery"]["lockingClause"]) {
        builder_.seal(result);
      }
      result.alias = name;
      result.rename(cte["aliascolnames"]);
      scope.ctes.push_back(std::move(result));
    }
  }

  Source read_set_operation(const Node& query, Scope& scope) {
    Source both = read_query(query["larg"], &scope);
    const Source right = read_query(query["rarg"], &scope);
    for (std::size_t i = 0; i < std::min(both.columns.size(), right.columns.size()); ++i) {
      std::ranges::copy(right.columns[i].origins, std::back_inserter(both.columns[i].origins));
    }
    std::ranges::copy(right.accesses, std::back_inserter(both.accesses));
    scope.sources.push_back(both);
    read_result_order(query, scope, false, both, builder_);
    return both;
  }

  Source read_select(const Node& select, Scope& scope, bool first_row_only) {
    for (const Node& item : select["fromClause"]) read_from_item(item, scope);
    read_condition(select["whereClause"], scope, {});
    Source result = read_targets(select["targetList"], scope);
    for (const char* clause : {"groupClause", "havingClause", "sortClause", "distinctClause",
                               "windowClause", "valuesLists", "limitCount"}) {
      read_expression(select[clause], scope);
    }
    for (const Source& source : scope.sources) {
      std::ranges::copy(source.accesses, std::back_inserter(result.accesses));
      for (const Node& lock : select["lockingClause"]) read_lock(lock["lockedRels"], source);
    }
    read_result_order(select, scope, first_row_only, result, builder_);
    return result;
  }

  void read_lock(const Node& names, const Source& source) {
    const auto is_source = [&](const Node& name) { return name["relname"].text == source.alias; };
    if (names && std::ranges::none_of(names, is_source)) return;
    for (const std::size_t position : source.accesses) builder_.access(position).locks_rows = true;
  }

  Source read_targets(const Node& targets, const Scope& scope) {
    Source result{.open = !targets};
    for (const Node& target : targets) {
      const Node& value = target["val"];
      if (value["fields"].back().kind == "A_Star") {
        std::ranges::move(expand_star(value, scope), std::back_inserter(result.columns));
        continue;
      }
      Output column{.name = value["funcname"].back().text};
      if (column.name == kUpdateMark || column.name == kDeleteMark) {
        builder_.mark_written(value["args"], scope,
                              column.name == kUpdateMark ? Write::update : Write::remove);
        continue;
      }
      const std::optional<Reference> stored = resolve(value, scope);
      if (stored && stored->scope == &scope) {
        column = stored->column;
      } else {
        read_expression(value, scope);
      }
      if (target["name"]) column.name = target["name"].text;
      result.columns.push_back(std::move(column));
    }
    return result;
  }

  Source read_write(const Node& query, Scope& scope) {
    if (query["selectStmt"]) read_whole(query["selectStmt"], &scope);
    const Source target = read_stored(query["relation"]);
    add_source(target, query["relation"]["relname"].text, query["relation"]["alias"], scope);
    for (const Node& item : query["fromClause"]) read_from_item(item, scope);
    for (const Node& item : query["usingClause"]) read_from_item(item, scope);
    read_condition(query["whereClause"], scope, {});

    if (query.kind == "UpdateStmt") read_assignments(query["targetList"], scope);
    if (query.kind == "DeleteStmt") mark_written(target, Write::remove);
    if (query.kind == "InsertStmt") read_insert(query, scope);
    if (query.kind == "MergeStmt") read_merge(query, scope);
    Source result = read_targets(query["returningList"], scope);
    builder_.seal(result);
    return result;
  }

  // An upsert is an insert, and an update of the row that has the same key.
  void read_insert(const Node& query, Scope& scope) {
    mark_written(scope.sources.front(), Write::insert);
    const Node& conflict = query["onConflictClause"];
    if (!conflict["targetList"]) return;
    Scope existing{.outer = &scope};
    add_source(read_stored(query["relation"]), scope.sources.front().alias, {}, existing);
    for (const Node& key : conflict["infer"]["indexElems"]) {
      const Output* column = existing.sources.front().find(key["name"].text);
      if (column) builder_.add_filter(*column, {.comparison = Comparison::equal});
    }
    read_assignments(conflict["targetList"], existing);
    read_expression(conflict["whereClause"], existing);
  }

  void read_merge(const Node& query, Scope& scope) {
    read_from_item(query["sourceRelation"], scope);
    read_condition(query["joinCondition"], scope, {0, 1});
    mark_written(scope.sources.front(), Write::insert);
    for (const Node& when : query["mergeWhenClauses"]) {
      if (when["commandType"].text == "CMD_DELETE") {
        mark_written(scope.sources.front(), Write::remove);
      }
      if (when["commandType"].text == "CMD_UPDATE") read_assignments(when["targetList"], scope);
    }
  }

  void mark_written(const Source& target, Write write) {
    for (const std::size_t position : target.accesses) builder_.access(position).write = write;
  }

  void read_assignments(const Node& assignments, const Scope& scope) {
    mark_written(scope.sources.front(), Write::update);
    for (const Node& assignment : assignments) {
      // (a, b) = (SELECT ...) repeats its subquery for each column.
      const Node& position = assignment["val"]["colno"];
      if (!position || position.text == "1") read_expression(assignment["val"], scope);
      const Output* column = scope.sources.front().find(assignment["name"].text);
      if (!column) continue;
      for (const Origin& origin : column->origins) {
        builder_.access(origin.access).columns_written.push_back(origin.column);
      }
    }
  }

  static void add_source(Source source, const std::string& name, const Node& alias, Scope& scope) {
    source.alias = alias ? alias["aliasname"].text : name;
    source.rename(alias["colnames"]);
    scope.sources.push_back(std::move(source));
  }

  void read_from_item(const Node& item, Scope& scope) {
    if (item.kind == "JoinExpr") return read_join(item, scope);
    if (item.kind == "RangeTableSample") return read_from_item(item["relation"], scope);
    const std::string& name = item["relname"].text;
    Source source{.open = true};
    if (item.kind == "RangeVar") {
      const Source* cte = item["schemaname"] ? nullptr : scope.find_cte(name);
      source = cte ? *cte : read_stored(item);
    } else if (item.kind == "RangeSubselect") {
      source = read_query(item["subquery"], &scope);
    } else {
      read_expression(item, scope);
    }
    add_source(std::move(source), name, item["alias"], scope);
  }

  // A table or a view.
  Source read_stored(const Node& name) {
    std::vector<std::string> schemas = catalog_.search_path;
    if (schemas.empty()) schemas = {"public"};
    if (name["schemaname"]) schemas = {name["schemaname"].text};
    for (const std::string& schema : schemas) {
      const Relation relation{schema, name["relname"].text};
      if (const Table* table = catalog_.find_table(relation)) return builder_.add_table(*table);
      const auto view = std::ranges::find(catalog_.views, relation, &Definition::name);
      if (view == catalog_.views.end() || ++views_read_ > kMostViews) continue;
      if (const std::optional<Node> tree = parse(view->sql)) {
        return read_query(tree->front(), nullptr);
      }
    }
    return {.open = true};
  }

  void read_join(const Node& join, Scope& scope) {
    const std::size_t left = scope.sources.size();
    read_from_item(join["larg"], scope);
    const std::size_t right = scope.sources.size();
    read_from_item(join["rarg"], scope);
    Span narrowed{left, scope.sources.size()};
    if (join["jointype"].text == "JOIN_LEFT") narrowed.from = right;
    if (join["jointype"].text == "JOIN_RIGHT") narrowed.to = right;
    if (join["jointype"].text == "JOIN_FULL") narrowed.to = left;
    read_condition(join["quals"], scope, narrowed);

    std::vector<std::string> shared;
    for (const Node& name : join["usingClause"]) shared.push_back(name.text);
    if (join["isNatural"]) {
      for (const Output& column : scope.sources[right].columns) shared.push_back(column.name);
    }
    for (const std::string& name : shared) {
      const std::optional<Reference> first = find_in(scope, {left, right}, name);
      const std::optional<Reference> second = find_in(scope, {right, scope.sources.size()}, name);
      if (first && second) add(join_of(*first, *second), narrowed);
    }
  }

  static std::optional<Reference> find_in(const Scope& scope, Span span, const std::string& name) {
    for (std::size_t i = span.from; i < span.to; ++i) {
      if (const Output* column = scope.sources[i].find(name)) return Reference{&scope, i, *column};
    }
    return std::nullopt;
  }

  void add(const std::vector<Condition>& conditions, Span narrowed) {
    for (const Condition& condition : conditions) {
      builder_.mark_read(condition.reference.column);
      if (narrowed.holds(condition.reference.source)) builder_.add(condition);
    }
  }

  void read_condition(const Node& clause, const Scope& scope, Span narrowed) {
    for (const Node* conjunct : conjuncts_of(clause)) {
      const Node& operators = (*conjunct)["operName"];
      const std::string& link = (*conjunct)["subLinkType"].text;
      if (link == "ANY_SUBLINK" && (!operators || operators.back().text == "=")) {
        read_membership(*conjunct, scope);
      } else if (link == "EXISTS_SUBLINK") {
        read_exists((*conjunct)["subselect"], scope, true);
      } else {
        read_expression(*conjunct, scope);
        add(conditions_of(*conjunct, scope), narrowed);
        for (const auto& arms : choices_of(*conjunct, scope)) {
          if (narrowed.holds(arms.front().front().reference.source)) builder_.add_choice(arms);
        }
      }
    }
  }

  // a IN (SELECT b ...), which the planner may run from either side.
  void read_membership(const Node& link, const Scope& scope) {
    const Node& tested = link["testexpr"];
    read_expression(tested, scope);
    const Source values = read_query(link["subselect"], &scope);
    for (std::size_t i = 0; i < values.columns.size(); ++i) {
      builder_.mark_read(values.columns[i]);
      const Node& item = i < tested["args"].size() && tested.kind == "RowExpr"
                             ? tested["args"].children[i]
                             : tested;
      const std::optional<Reference> column = resolve(item, scope);
      if (column) add(join_of(*column, {.column = values.columns[i]}), {});
    }
  }

  // With `required`, the planner may also start from the subquery and look up the outer rows.
  void read_exists(const Node& query, const Scope& outer, bool required) {
    if (query["larg"]) return read_whole(query, &outer);
    Scope scope{.outer = &outer};
    read_ctes(query, scope);
    read_select(query, scope, true);
    if (!required) return;
    for (const Node* conjunct : conjuncts_of(query["whereClause"])) {
      const std::optional<Reference> left = resolve((*conjunct)["lexpr"], scope);
      const std::optional<Reference> right = resolve((*conjunct)["rexpr"], scope);
      if (!left || !right || (*conjunct)["name"].back().text != "=") continue;
      if (left->scope == right->scope) continue;
      const Reference& outside = left->scope == &scope ? *right : *left;
      builder_.add_filter(outside.column, {.comparison = Comparison::join});
    }
  }

  void read_expression(const Node& expression, const Scope& scope) {
    walk(expression, [&](const Node& node) {
      if (node["subLinkType"].text == "EXISTS_SUBLINK") {
        read_exists(node["subselect"], scope, false);
        return false;
      }
      if (is_query(node)) {
        read_whole(node, &scope);
        return false;
      }
      if (node.kind == "FuncCall") builder_.add_function(node["funcname"].back().text);
      if (const auto column = resolve(node, scope)) builder_.mark_read(column->column);
      for (const Output& column : expand_star(node, scope)) builder_.mark_read(column);
      return true;
    });
  }

  const Catalog& catalog_;
  ShapeBuilder builder_;
  int views_read_ = 0;
};

// PL/pgSQL runs `x := (SELECT ...)` and `EXISTS (SELECT ...)` as queries, and the server records
// them in that form.
std::optional<Node> parse_plpgsql_expression(std::string_view sql) {
  const std::vector<Token> all = scan(sql, Dialect::postgres);
  Tokens tokens = all;
  const std::size_t colon = find_outermost(tokens, {":"});
  if (token_at(tokens, colon + 1).is("=")) {
    tokens = tokens.subspan(colon + 2);
  } else if (std::ranges::none_of(tokens, [](const Token& token) { return token.is("select"); })) {
    return std::nullopt;
  }
  return parse("SELECT " + std::string(text_of(tokens)));
}

}  // namespace

std::optional<Shape> shape_of(std::string_view sql, const Catalog& catalog) {
  if (!syntax_of(catalog.dialect).is_parsed) return shape_in_dialect(sql, catalog);
  std::optional<Node> statements = parse(sql);
  if (!statements) statements = parse_plpgsql_expression(sql);
  if (!statements) return std::nullopt;
  return ShapeReader(catalog).read(*statements);
}

}  // namespace headroom::shapes
