#include "analyzer/capture/meaning.h"

#include <algorithm>

#include "base/text.h"

namespace headroom::capture {
namespace {

using Role = Use::Role;

constexpr int kDeepestCall = 2;

struct Span {
  std::size_t from = 0;
  std::size_t to = 0;

  bool holds(std::size_t at) const { return at >= from && at < to; }
};

std::string name_in(const Token& token) { return token.is_name() ? token.value() : ""; }

// The items from `from` up to the first outermost of `ends`, or the bracket that closes them.
std::vector<Span> items_from(Tokens tokens, std::size_t from,
                             std::initializer_list<std::string_view> ends) {
  std::vector<Span> items;
  if (from >= tokens.size()) return items;
  Tokens rest = tokens.subspan(from);
  rest = rest.first(std::min(find_outermost(rest, ends), find_outermost(rest, {")", ";"})));
  for (const std::size_t end = from + rest.size(); from < end; from = items.back().to + 1)
    items.push_back({from, from + find_outermost(tokens.subspan(from, end - from), {","})});
  return items;
}

// The rows of a VALUES whose first bracket is at `at`.
std::vector<std::vector<Span>> rows_from(Tokens tokens, std::size_t at) {
  std::vector<std::vector<Span>> rows;
  while (token_at(tokens, at).is("(")) {
    rows.push_back(items_from(tokens, at + 1, {")"}));
    if (rows.back().empty()) break;
    at = rows.back().back().to + 1;
    if (!token_at(tokens, at++).is(",")) break;
  }
  return rows;
}

// The value is all that the item holds, but for casts and a COALESCE around it.
bool fills(Tokens tokens, Span item, Span value) {
  std::size_t from = item.from;
  while (tokens[from].is_any({"cast", "coalesce"}) && from + 2 < item.to) from += 2;
  if (from != value.from) return false;
  const std::size_t next = past_casts(tokens, value.to);
  return next >= item.to || tokens[next].is_any({"as", ","});
}

struct Routine {
  std::vector<std::string> arguments;
  std::string body;
};

Routine routine_in(const Definition& function) {
  const std::vector<Token> tokens = scan(function.sql, Dialect::postgres);
  Routine routine;
  for (const Span item : items_from(tokens, find_outermost(tokens, {"("}) + 1, {")"})) {
    if (tokens[item.from].is("out")) continue;
    const bool has_mode = tokens[item.from].is_any({"in", "inout", "variadic"});
    routine.arguments.push_back(name_in(tokens[item.from + (has_mode ? 1 : 0)]));
  }
  const bool is_quoted = !tokens.empty() && tokens.back().kind == Token::Kind::string;
  routine.body = is_quoted ? tokens.back().value() : function.sql;
  return routine;
}

}  // namespace

// One text: a statement, or the body of a function.
class Names::Reading {
 public:
  Reading(const Names& names, Tokens tokens, int depth)
      : names_(names), tokens_(tokens), depth_(depth) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].is(";")) ends_.push_back(at);
      if (tokens[at].is_any({"from", "join", "update", "into", "using", ","})) note_mention(at);
    }
  }

  Use use_of(Span value) {
    if (Use use = plain_use(value); use.role != Role::none) return use;
    return use_by_name(value);
  }

  void describe(Meaning& meaning) const {
    const bool skips = has_word(tokens_, {"locked"}) && has_word(tokens_, {"skip"});
    for (const Mention& mention : mentions_) {
      meaning.tables.insert(mention.table);
      if (mention.verb != Write::none) {
        meaning.changes.push_back(
            {mention.table, mention.verb, std::max(1, static_cast<int>(mention.rows.size()))});
      }
    }
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const bool picks = skips ? tokens_[at].is("skip") : tokens_[at].is("limit");
      if (const Mention* mention = picks ? picked_at(at, skips) : nullptr)
        meaning.claimed.insert(mention->table);
      if (const Definition* function = function_at(at)) {
        meaning.calls_function = true;
        const Routine routine = routine_in(*function);
        const std::vector<Token> body = scan(routine.body, Dialect::postgres);
        Reading(names_, body, depth_ + 1).describe(meaning);
      }
      if (!tokens_[at].is("=") || token_at(tokens_, at + 2).is("(")) continue;
      const Use left = column_ending_at(at - 1);
      const Use right = column_ending_at(token_at(tokens_, at + 2).is(".") ? at + 3 : at + 1);
      if (left.table && right.table && left.table != right.table)
        meaning.joins.push_back({left, right});
    }
  }

  // Whether the name could stand for the table here.
  bool may_be(const std::string& alias, const db::SourceTable& table) const {
    const auto found = std::ranges::find(mentions_, alias, &Mention::alias);
    return found == mentions_.end() || found->table == &table;
  }

 private:
  struct Mention {
    const db::SourceTable* table = nullptr;
    std::string alias;
    std::size_t at = 0;
    Write verb = Write::none;
    std::vector<Span> assignments;
    std::vector<std::string> columns;     // of an INSERT
    std::vector<std::vector<Span>> rows;  // and what it gives them
  };

  const Token& token(std::size_t at) const { return token_at(tokens_, at); }
  std::ptrdiff_t part_of(std::size_t at) const {
    return std::ranges::lower_bound(ends_, at) - ends_.begin();
  }

  void note_mention(std::size_t word) {
    std::size_t at = word + (token(word + 1).is("only") ? 2 : 1);
    const bool is_qualified = token(at + 1).is(".");
    Mention mention{.table = is_qualified ? names_.table(name_in(token(at)), name_in(token(at + 2)))
                                          : names_.table("", name_in(token(at))),
                    .at = word};
    if (!mention.table) return;
    at += is_qualified ? 2 : 0;
    mention.alias = name_in(token(at++));
    if (token(at).is("as")) ++at;
    if (token(at).is_name() &&
        !token(at).is_any({"set",        "where", "join",   "left",    "right",  "inner",
                           "cross",      "full",  "on",     "using",   "order",  "group",
                           "limit",      "for",   "values", "default", "select", "returning",
                           "overriding", "union", "from",   "with"})) {
      mention.alias = name_in(token(at++));
    }
    if (token(word).is("update") && token(at).is("set")) {
      mention.verb = Write::update;
      mention.assignments = items_from(tokens_, at + 1, {"where", "from", "returning"});
    } else if (token(word).is("from") && token(word - 1).is("delete")) {
      mention.verb = Write::remove;
    } else if (token(word).is("into") && token(word - 1).is("insert")) {
      read_insert(at, mention);
    }
    mentions_.push_back(std::move(mention));
  }

  void read_insert(std::size_t at, Mention& mention) const {
    mention.verb = Write::insert;
    if (token(at).is("(")) {
      for (const Span item : items_from(tokens_, at + 1, {")"})) {
        mention.columns.push_back(name_in(token(item.from)));
        at = item.to + 1;
      }
    } else {
      for (const db::SourceColumn& column : mention.table->columns)
        mention.columns.push_back(column.name);
    }
    if (token(at).is("overriding")) at += 3;
    if (token(at).is("values")) mention.rows = rows_from(tokens_, at + 1);
    if (token(at).is("select"))
      mention.rows = {items_from(tokens_, at + 1, {"from", "where", "on", "returning"})};
  }

  // The table whose rows the query that ends at `at` picks, to lock them or for a write.
  const Mention* picked_at(std::size_t at, bool locks) const {
    const std::size_t open = opening_around(tokens_, at);
    const std::string named = token(at - 2).is("of") ? name_in(token(at - 1)) : "";
    const auto found = std::ranges::find_if(mentions_, [&](const Mention& one) {
      return one.at < at && part_of(one.at) == part_of(at) &&
             token(one.at).is_any({"from", "join"}) && opening_around(tokens_, one.at) == open &&
             (named.empty() || one.alias == named);
    });
    if (found == mentions_.end()) return nullptr;
    const auto changes_it = [&](const Mention& one) {
      return one.table == found->table && one.verb == Write::update;
    };
    return locks || std::ranges::any_of(mentions_, changes_it) ? &*found : nullptr;
  }

  const Definition* function_at(std::size_t at) const {
    if (depth_ >= kDeepestCall || !token(at + 1).is("(") || !token(at).is_name()) return nullptr;
    const std::string name = token(at).value();
    const auto& functions = names_.catalog_.functions;
    const auto found = std::ranges::find_if(
        functions, [&](const Definition& function) { return function.name.name == name; });
    return found == functions.end() ? nullptr : &*found;
  }

  // Of the mentions that fit, the last before it or else the first after it. `row` is its number.
  Use column_ending_at(std::size_t at) const {
    const std::string name = name_in(token(at));
    const std::string alias = token(at - 1).is(".") ? name_in(token(at - 2)) : "";
    Use use;
    for (std::size_t n = 0; n < mentions_.size() && !name.empty(); ++n) {
      const Mention& mention = mentions_[n];
      const db::SourceColumn* column = mention.table->find(name);
      if (!column || part_of(mention.at) != part_of(at)) continue;
      if ((!alias.empty() && alias != mention.alias) || (use.table && mention.at > at)) continue;
      use = {Role::none, mention.table, column, static_cast<int>(n)};
    }
    return use;
  }

  // A column that comes again, as in another arm of an OR, starts another row.
  Use in_row(Use use, Role role) {
    if (!use.table) return {};
    auto& [row, columns] = open_rows_[{use.row, role}];
    if (row == 0 || !columns.insert(use.column).second) {
      row = ++rows_;
      columns = {use.column};
    }
    return {role, use.table, use.column, row};
  }

  Use plain_use(Span value) {
    if (token(value.from - 1).is_any({"limit", "offset", "first"})) return {Role::limits};
    for (std::size_t n = 0; n < mentions_.size(); ++n) {
      const Mention& mention = mentions_[n];
      const auto use_of_column = [&](const std::string& name, Role role) {
        const db::SourceColumn* column = mention.table->find(name);
        return column ? in_row({role, mention.table, column, static_cast<int>(n)}, role) : Use{};
      };
      for (const Span item : mention.assignments) {
        if (item.holds(value.from) && fills(tokens_, {item.from + 2, item.to}, value))
          return use_of_column(name_in(token(item.from)), Role::sets);
      }
      for (const std::vector<Span>& row : mention.rows) {
        for (std::size_t at = 0; at < std::min(row.size(), mention.columns.size()); ++at) {
          if (row[at].holds(value.from) && fills(tokens_, row[at], value))
            return use_of_column(mention.columns[at], Role::inserts);
        }
      }
    }
    return compared(value);
  }

  Use compared(Span value) {
    const std::size_t next = past_casts(tokens_, value.to);
    if (token(next).is_any({"+", "-", "*", "/", "%", "|"})) return {};
    std::size_t at = value.from - 1;
    const std::size_t open = opening_around(tokens_, value.from);
    if (token(at).is(",") && token(open - 1).is("in")) at = open;
    while (token(at).is_any({"(", "[", "any", "array", "cast", "unnest", "select"})) --at;
    std::string sign;
    for (; token(at).is_any({"=", "<", ">", "!", "@", "~", "&"}); --at)
      sign.insert(0, token(at).text);
    if (sign.empty() && token(at).is_any({"in", "between", "like", "ilike"})) {
      sign = lower_case(token(at--).text);
      if (token(at).is("not")) sign = token(at--).text;
    }
    if (token(at - 1).is(":") && token(at - 2).is(":")) at -= 3;
    const bool is_equal = sign == "=" || sign == "in" || sign == "@>";
    if (const Use left = sign.empty() ? Use{} : column_ending_at(at); left.table)
      return in_row(left, is_equal ? Role::equals : Role::bounds);
    if (!token(next).is("=")) return {};
    return in_row(column_ending_at(token(next + 2).is(".") ? next + 3 : next + 1), Role::equals);
  }

  Use first_use_of(const std::string& name, Span except) {
    for (std::size_t at = 0; at < tokens_.size() && !name.empty(); ++at) {
      const bool is_it = tokens_[at].kind == Token::Kind::parameter ? tokens_[at].text == name
                                                                    : name_in(tokens_[at]) == name;
      if (!is_it || except.holds(at) || token(at + 1).is_any({".", "("})) continue;
      const Use use = use_of_other({token(at - 1).is(".") ? at - 2 : at, at + 1});
      if (use.table) return use;
    }
    return {};
  }

  Use use_of_other(Span name) {
    const Use use = plain_use(name);
    return use.role == Role::none ? passed_to_function(name) : use;
  }

  // The value gets a name, under which it is used: `$1 AS id`, `unnest($1) n (id)`, a column of
  // `(VALUES ...) v (a, b)`, or an argument of one of the store's functions.
  Use use_by_name(Span value) {
    const std::size_t next = past_casts(tokens_, value.to);
    const std::size_t open = opening_around(tokens_, value.from);
    if (token(next).is("as") && !token(open - 1).is("cast"))
      return first_use_of(name_in(token(next + 1)), {value.from, next + 2});
    if (token(open - 1).is("unnest") && token(next).is(")")) {
      const std::size_t alias = next + (token(next + 1).is("as") ? 2 : 1);
      const std::size_t name = token(alias + 1).is("(") ? alias + 2 : alias;
      return first_use_of(name_in(token(name)), {value.from, name + 1});
    }
    const std::size_t outer = opening_around(tokens_, open);
    if (open < tokens_.size() && token(outer + 1).is("values")) {
      const std::size_t close = outer + 1 + find_outermost(tokens_.subspan(outer + 1), {")"});
      const std::size_t list = close + (token(close + 1).is("as") ? 3 : 2);
      const std::vector<Span> names = items_from(tokens_, list + 1, {")"});
      const std::vector<Span> items = items_from(tokens_, open + 1, {")"});
      for (std::size_t at = 0; at < std::min(names.size(), items.size()); ++at) {
        if (token(list).is("(") && fills(tokens_, items[at], value))
          return first_use_of(name_in(token(names[at].from)), {outer, names.back().to});
      }
    }
    return passed_to_function(value);
  }

  Use passed_to_function(Span value) {
    const std::size_t open = opening_around(tokens_, value.from);
    const Definition* function = function_at(open - 1);
    if (!function) return {};
    const Routine routine = routine_in(*function);
    const std::vector<Token> body = scan(routine.body, Dialect::postgres);
    Reading inside(names_, body, depth_ + 1);
    const std::vector<Span> items = items_from(tokens_, open + 1, {")"});
    for (std::size_t at = 0; at < items.size(); ++at) {
      const bool is_named = token(items[at].from + 1).is_any({"=", ":"}) &&
                            token(items[at].from + 2).is_any({">", "="});
      if (!fills(tokens_, {items[at].from + (is_named ? 3 : 0), items[at].to}, value)) continue;
      Use use = inside.first_use_of(is_named                        ? name_in(token(items[at].from))
                                    : at < routine.arguments.size() ? routine.arguments[at]
                                                                    : "",
                                    {});
      if (!use.table) use = inside.first_use_of("$" + std::to_string(at + 1), {});
      if (!use.table) return {};
      // The arguments for one table are about one row.
      use.row = -1 - static_cast<int>(std::ranges::distance(
                         names_.tables_.begin(), names_.tables_.find(use.table->relation.name)));
      return in_row(use, use.role);
    }
    return {};
  }

  const Names& names_;
  Tokens tokens_;
  int depth_;
  std::vector<std::size_t> ends_;  // of its statements
  std::vector<Mention> mentions_;
  std::map<std::pair<int, Role>, std::pair<int, std::set<const db::SourceColumn*>>> open_rows_;
  int rows_ = 0;
};

bool Meaning::does(Write verb, const db::SourceTable* table) const {
  return std::ranges::any_of(
      changes, [&](const Change& change) { return change.verb == verb && change.table == table; });
}

Names::Names(const std::vector<db::SourceTable>& tables, const Catalog& catalog,
             const std::set<std::string>& other_relations)
    : catalog_(catalog), other_relations_(other_relations) {
  for (const db::SourceTable& table : tables) {
    tables_.emplace(table.relation.name, std::pair(table.relation.schema, &table));
    const Table* known = catalog.find_table(table.relation);
    for (const Relation& leaf : known ? known->partitions : std::vector<Relation>())
      tables_.emplace(leaf.name, std::pair(leaf.schema, &table));
  }
}

const db::SourceTable* Names::table(const std::string& schema, const std::string& name) const {
  const auto& path = catalog_.search_path;
  const db::SourceTable* best = nullptr;
  auto nearest = path.end();
  for (auto [at, end] = tables_.equal_range(name); at != end; ++at) {
    const auto& [its_schema, table] = at->second;
    if (!schema.empty() && its_schema != schema) continue;
    const auto place = std::ranges::find(path, its_schema);
    if (!best || place < nearest) std::tie(best, nearest) = std::pair(table, place);
  }
  return best;
}

const db::SourceTable* Names::table_called(const std::string& sql_name) const {
  for (const auto& [name, entry] : tables_) {
    if (entry.second->name == sql_name) return entry.second;
  }
  return nullptr;
}

bool Names::is_relation(const std::string& schema, const std::string& name) const {
  const auto is_it = [&](const Definition& view) { return view.name.name == name; };
  const auto is_its = [&](const Table& one) { return one.name.name == name; };
  return table(schema, name) || other_relations_.contains(name) || name.starts_with("pg_") ||
         schema == "information_schema" || std::ranges::any_of(catalog_.views, is_it) ||
         std::ranges::any_of(catalog_.tables, is_its);
}

Meaning Names::meaning_of(const Slotted& statement) const {
  Reading reading(*this, statement.tokens, 0);
  Meaning meaning;
  for (const Slot& slot : statement.slots)
    meaning.uses.push_back(reading.use_of({slot.from, slot.to}));
  reading.describe(meaning);
  return meaning;
}

std::string Names::returned_as(const Slotted& statement, const db::SourceTable& table,
                               const std::string& column) const {
  const std::vector<Tokens> parts = parts_of(statement.tokens);
  if (parts.empty()) return "";
  const Tokens tokens = parts.back();
  std::size_t start = find_outermost(tokens, {"returning"});
  if (start == tokens.size() && !tokens[0].is("insert")) start = find_outermost(tokens, {"select"});
  const std::vector<Span> items = items_from(tokens, start + 1, {"from"});
  const Reading reading(*this, tokens, 0);
  for (const Span item : items) {
    const bool is_qualified = token_at(tokens, item.from + 1).is(".");
    if (is_qualified && !reading.may_be(name_in(tokens[item.from]), table)) continue;
    const std::size_t at = item.from + (is_qualified ? 2 : 0);
    const std::size_t next = past_casts(tokens, at + 1);
    if (token_at(tokens, at).is("*")) return column;
    if (name_in(token_at(tokens, at)) != column) continue;
    if (next >= item.to) return column;
    if (tokens[next].is("as")) return name_in(token_at(tokens, next + 1));
  }
  const bool is_lone_call = items.size() == 1 && has_word(tokens, {"("}) &&
                            !has_word(tokens, {"from"}) && tokens[0].is("select");
  return is_lone_call ? "1" : "";
}

}  // namespace headroom::capture
