#include "sql/shapes/state_constants.h"

#include <algorithm>
#include <cctype>

#include "base/scanning.h"
#include "base/text.h"
#include "sql/tokens.h"

namespace headroom::shapes {
namespace {

using Values = std::set<std::string>;

constexpr double kMostStates = 20;
constexpr std::size_t kLongestWord = 40;

bool is_word(std::string_view literal, bool with_digits) {
  const auto fits = [&](unsigned char c) {
    return c >= 0x80 || std::isalpha(c) != 0 || (with_digits && std::isdigit(c) != 0) || c == '_' ||
           c == '-' || c == ' ' || c == '\'';
  };
  return literal.size() <= kLongestWord && std::ranges::all_of(literal, fits);
}

// 'in progress' or 3, but not 'worker-3', an address or a sentence.
bool could_be_state(std::string_view literal) {
  return is_word(literal, false) ||
         (literal.size() <= 5 && literal.find_first_not_of("'-0123456789") == std::string::npos);
}

bool is_truth(std::string_view literal) { return literal == "true" || literal == "false"; }
bool is_blank(std::string_view literal) { return literal == "0" || literal == "''"; }

// To hand rows from one owner to the next looks just like a change of state.
bool is_named_for_a_party(const std::string& column) {
  const std::string name = lower_case(column);
  const auto has = [&](std::string_view part) { return name.find(part) != std::string::npos; };
  const auto parties = {"owner", "worker", "host",   "node",    "runner",   "agent", "assignee",
                        "user",  "queue",  "tenant", "account", "customer", "pool"};
  return !has("stat") && (name.ends_with("by") || std::ranges::any_of(parties, has));
}

bool is_in_a_key(const Relation& table, const std::string& column, const Catalog& catalog) {
  const auto is_unique_on_it = [&](const Index* index) {
    return index->unique && std::ranges::count(index->keys, column, &Key::column) > 0;
  };
  const auto refers_by_it = [&](const ForeignKey& key) {
    return key.table == table && std::ranges::count(key.columns, column) > 0;
  };
  return std::ranges::any_of(catalog.indexes_on(table), is_unique_on_it) ||
         std::ranges::any_of(catalog.foreign_keys, refers_by_it);
}

// The constants that an assignment's value is, or that its CASE chooses from. NULL is "".
void add_results(Tokens value, Values& results) {
  for (std::size_t i = 0; i < value.size(); ++i) {
    const bool is_cast = i == 2 && value[0].is("cast");
    const bool starts = i == 0 || is_cast || value[i - 1].is_any({"then", "else"});
    const bool ends =
        i + 1 == value.size() || value[i + 1].is_any({":", "as", "when", "else", "end"});
    if (!starts || !ends) continue;
    if (value[i].is_literal()) results.insert(value[i].value());
    if (value[i].is("null")) results.insert("");
  }
}

// What the statement's SET lists give the column. An upsert's only repeats what it would insert.
Values assigned_to(const std::string& column, Tokens tokens) {
  Values results;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is("set") || token_at(tokens, at - 2).is("do")) continue;
    Tokens list = tokens.subspan(at + 1);
    list = list.first(find_outermost(
        list, {"where", "from", "returning", "output", "order", "limit", "when", ")", ";"}));
    at += list.size();
    while (!list.empty()) {
      const Tokens item = list.first(find_outermost(list, {","}));
      const std::size_t sign = find_outermost(item, {"="});
      if (sign < item.size() &&
          lower_case(token_at(item, sign - 1).value()) == lower_case(column)) {
        add_results(item.subspan(sign + 1), results);
      }
      list = list.subspan(std::min(item.size() + 1, list.size()));
    }
  }
  return results;
}

Values listed_by(const Filter& filter) {
  Values values;
  const bool lists =
      filter.comparison == Comparison::equal || filter.comparison == Comparison::any_of;
  if (!lists || !filter.expression.empty()) return values;
  for (const std::string& constant : filter.constants) {
    const std::vector<Token> tokens = scan(constant, Dialect::postgres);
    if (!tokens.empty()) values.insert(tokens.back().value());
  }
  return values;
}

Values picked_in(const Shape& shape, const Relation& table, const std::string& column) {
  Values values;
  for (const Access& access : shape.accesses) {
    for (const Filter& filter : access.filters) {
      if (access.table == table && filter.column == column) values.merge(listed_by(filter));
    }
  }
  return values;
}

// As an ORM does that saves the whole row, changed or not.
bool writes_row_back(const Access& update, const Table& table) {
  const std::size_t written = update.columns_written.size();
  return written > 1 && 4 * written >= 3 * (table.columns.size() - 1);
}

// `may_stay` is given each literal, with the tokens before it.
template <class Test>
bool holds_only(const std::string& expression, Test may_stay) {
  const std::vector<Token> tokens = scan(expression, Dialect::postgres);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (tokens[i].is_literal() && !is_blank(text) && !may_stay(text, Tokens(tokens).first(i)) &&
        !is_structure(tokens, i))
      return false;
  }
  return true;
}

}  // namespace

bool is_structure(Tokens tokens, std::size_t at) {
  std::string text(tokens[at].text);
  if (text.size() <= 4 && text.find_first_not_of("' ,.:/-_{}[]") == std::string::npos) return true;
  std::erase_if(
      text, [](char c) { return std::string_view("{}[],\"").find(c) != std::string_view::npos; });
  const bool is_key =
      token_at(tokens, at - 1).is(">") && token_at(tokens, at - 2).is_any({"-", ">", "#"});
  const Token& call = token_at(tokens, opening_around(tokens, at) - 1);
  const bool cuts =
      text.size() <= 4 && call.is_any({"left", "right", "substr", "substring", "split_part"});
  const bool is_small = tokens[at].kind == Token::Kind::number && text.size() <= 4;
  const bool is_operand =
      is_small && (token_at(tokens, at - 1).is_any({"%", "/", "*", "+", "&", "then", "else"}) ||
                   (token_at(tokens, at - 1).is("-") && token_at(tokens, at - 2).is_name()) ||
                   call.is_any({"coalesce", "least", "greatest"}));
  if (is_operand || text == "'infinity'" || text == "'-infinity'" || text == "'epoch'") return true;
  const bool is_option =
      token_at(tokens, at - 1).is_any({"(", ","}) &&
      token_at(tokens, at + 1).is_any({")", ",", ":"}) &&
      call.is_any({"date_trunc", "date_part", "extract", "timezone", "to_tsvector",
                   "json_to_tsvector", "jsonb_to_tsvector", "json_extract_path",
                   "json_extract_path_text", "jsonb_extract_path", "jsonb_extract_path_text"});
  // A key with many digits is someone's number, and no field's name.
  constexpr int kMostDigits = 3;
  if (tokens[at].kind == Token::Kind::string && std::ranges::count_if(text, is_digit) > kMostDigits)
    return false;
  return is_word(text, true) && (is_key || cuts || is_option);
}

void States::learn(std::string_view sql, const Shape& shape) {
  for (const Access& access : shape.accesses) {
    for (const Filter& filter : access.filters) {
      Use& use = uses_[{access.table, filter.column}];
      Values values = listed_by(filter);
      use.is_vacant |= filter.comparison == Comparison::is_null || values.contains("");
      if (access.locks_rows || access.write != Write::none) use.picked.merge(values);
    }
    if (access.write == Write::update) learn_update(sql, access, shape);
  }
}

void States::learn_update(std::string_view sql, const Access& update, const Shape& shape) {
  const Table* table = catalog_.find_table(update.table);
  if (!table) return;
  const std::vector<Token> tokens = scan(sql, catalog_.dialect);
  for (const std::string& column : update.columns_written) {
    Use& use = uses_[{update.table, column}];
    Values assigned = assigned_to(column, tokens);
    Values picked = picked_in(shape, update.table, column);
    use.is_vacant |= assigned.erase("") > 0;
    picked.erase("");
    use.moves |= !picked.empty() && !std::ranges::includes(picked, assigned) &&
                 std::ranges::all_of(assigned, could_be_state);
    if (writes_row_back(update, *table)) continue;
    use.is_updated = true;
    use.assigned.merge(assigned);
  }
}

void States::recall(const Shape& shape) {
  for (const Access& access : shape.accesses) {
    for (const Filter& filter : access.filters) {
      Use& use = uses_[{access.table, filter.column}];
      use.is_updated |= filter.expression.ends_with(" 0");
      for (const std::string& constant : filter.constants) {
        use.is_updated |= is_blank(constant);
        use.moves |= !is_blank(constant) && !is_truth(constant);
      }
    }
  }
}

States::Kind States::kind_of(const Relation& name, const std::string& column_name) const {
  const Table* table = catalog_.find_table(name);
  const Column* column = table ? find_column(*table, column_name) : nullptr;
  if (!column) return Kind::key;
  if (column->closed) return Kind::closed;
  const auto found = uses_.find({name, column_name});
  if (found == uses_.end() || is_in_a_key(name, column_name, catalog_)) return Kind::key;
  const Use& use = found->second;
  Values seen = use.picked;
  seen.insert(use.assigned.begin(), use.assigned.end());
  const bool moves_in_steps = !use.assigned.empty() && seen.size() > 1 && !use.is_vacant &&
                              column->null_share.value_or(0) == 0 &&
                              std::ranges::all_of(seen, could_be_state);
  if ((use.moves || moves_in_steps) && column->distinct_values.value_or(0) <= kMostStates &&
      !is_named_for_a_party(column_name)) {
    return Kind::moved;
  }
  return use.is_updated ? Kind::counter : Kind::key;
}

bool States::is_state(Kind kind, std::string_view literal) {
  return kind == Kind::closed || (kind == Kind::moved && could_be_state(literal)) ||
         (kind == Kind::counter && is_blank(literal));
}

// A literal belongs to the column that was last named.
bool States::holds_only_states(const Relation& name, const std::string& expression) const {
  const Table* table = catalog_.find_table(name);
  return holds_only(expression, [&](std::string_view literal, Tokens before) {
    const auto column = std::find_if(before.rbegin(), before.rend(), [&](const Token& token) {
      return token.is_name() && table && find_column(*table, token.value());
    });
    if (column == before.rend() || before.back().is_any({"then", "else"})) return false;
    const Kind kind = kind_of(name, column->value());
    // Such as `tries < 25`.
    const bool is_threshold = kind == Kind::counter && literal.size() <= 3 &&
                              literal.front() != '\'' &&
                              (before.back().is_any({"<", ">"}) ||
                               token_at(before, before.size() - 2).is_any({"<", ">"}));
    return is_threshold || is_state(kind, literal);
  });
}

void States::keep_in(const Relation& table, std::vector<Filter>& filters) const {
  for (Filter& filter : filters) {
    const Kind kind = kind_of(table, filter.column);
    const bool tests_a_key =
        kind == Kind::key && filter.expression.ends_with(" 0") && !filter.constants.empty();
    if (tests_a_key || !holds_only_states(table, filter.expression))
      filter = {filter.column, Comparison::other};
    const auto may_stay = [&](const std::string& literal) {
      return is_truth(literal) || (filter.expression.empty() && is_state(kind, literal));
    };
    if (!std::ranges::all_of(filter.constants, may_stay)) filter.constants.clear();
  }
}

void States::keep_in(Access& access) const {
  keep_in(access.table, access.filters);
  for (Choice& choice : access.choices) {
    for (std::vector<Filter>& arm : choice) keep_in(access.table, arm);
  }
  const auto is_safe = [&](const Key& key) {
    return holds_only_states(access.table, key.expression);
  };
  access.order.erase(std::ranges::find_if_not(access.order, is_safe), access.order.end());
  std::erase_if(access.joins,
                [&](const auto& keys) { return !std::ranges::all_of(keys, is_safe); });
}

void States::keep_in(Shape& shape) const {
  for (Access& access : shape.accesses) keep_in(access);
}

States states_in(const std::vector<Statement>& statements, const Catalog& catalog) {
  States states(catalog);
  for (const Statement& statement : statements) {
    if (statement.shape) states.recall(*statement.shape);
  }
  return states;
}

bool holds_no_data(const std::string& expression) {
  return holds_only(expression, [](std::string_view, Tokens) { return false; });
}

}  // namespace headroom::shapes
