#include "analyzer/logs/commands.h"

#include "base/scanning.h"
#include "base/text.h"
#include "sql/kinds.h"

namespace headroom::analyzer::logs {
namespace {

using Boundary = Command::Boundary;
using Weight = Command::Weight;

bool has(Tokens tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_any(words); });
}

Boundary boundary_of(Tokens tokens) {
  const Token& verb = tokens[0];
  if (verb.is_any({"begin", "start"})) return Boundary::opens;
  if (verb.is("prepare") && token_at(tokens, 1).is("transaction")) return Boundary::closes;
  if (!verb.is_any({"commit", "end", "rollback", "abort"})) return Boundary::none;
  if (has(tokens, {"to"})) return Boundary::undoes_part;
  return has(tokens, {"chain"}) && !has(tokens, {"no"}) ? Boundary::opens : Boundary::closes;
}

// The last part of the qualified name at `at`, in the letters that a threshold can name.
std::string name_at(Tokens tokens, std::size_t at) {
  constexpr std::size_t kLongest = 40;
  while (token_at(tokens, at).is_any({"only", "into", "from"})) ++at;
  while (token_at(tokens, at + 1).is(".")) at += 2;
  if (!token_at(tokens, at).is_name()) return "";
  std::string name = lower_case(tokens[at].value().substr(0, kLongest));
  std::ranges::replace_if(
      name, [](char c) { return !is_alphanumeric(c); }, '_');
  return name;
}

std::string subject_of_select(Tokens tokens) {
  const std::size_t from = find_outermost(tokens, {"from"});
  if (std::string name = name_at(tokens, from); !name.empty()) return name;
  const std::size_t bracket = token_at(tokens, 2).is(".") ? 4 : 2;
  return token_at(tokens, bracket).is("(") ? name_at(tokens, 1) : "";
}

// After its write, even where that is in a WITH.
std::pair<Weight, std::string> work_of(Tokens tokens) {
  const auto named = [](const Token& verb, const std::string& subject) {
    return lower_case(verb.text) + (subject.empty() ? "" : "-" + subject);
  };
  const Token& first = tokens[0];
  if (!first.is_any({"with", "select", "insert", "update", "delete", "merge", "("})) {
    const bool is_control =
        boundary_of(tokens) != Boundary::none || first.kind != Token::Kind::word ||
        first.is_any({"set", "reset", "show", "savepoint", "release", "discard", "deallocate"});
    const bool has_subject = first.is_any({"call", "execute"});
    return {
        is_control ? Weight::control : Weight::reads,
        first.kind == Token::Kind::word ? named(first, has_subject ? name_at(tokens, 1) : "") : ""};
  }
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool leads = at == 0 || tokens[at - 1].is_any({"(", ")"});
    if (leads && tokens[at].is_any({"insert", "update", "delete", "merge"})) {
      return {Weight::writes, named(tokens[at], name_at(tokens, at + 1))};
    }
  }
  const std::string subject = subject_of_select(tokens.subspan(find_outermost(tokens, {"select"})));
  return {Weight::reads, subject.empty() ? "select" : "select-" + subject};
}

bool is_servers_own(const Token& name) {
  return name.is_name() && (name.value().starts_with("pg_") || name.is("information_schema"));
}

// A function that stands by itself or for a table is called for what it does.
bool may_change(Tokens tokens) {
  if (!is_query(tokens)) return !is_control(tokens) && !tokens[0].is_any({"explain", "fetch"});
  if (is_write(tokens) || tokens[0].is_any({"call", "execute"}) ||
      has(tokens, {"into", "nextval", "setval"})) {
    return true;
  }
  const bool has_table = has(tokens, {"from"});
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (!tokens[at].is_name() || !tokens[at + 1].is("(")) continue;
    const bool is_qualified = tokens[at - 1].is(".");
    if (is_qualified && is_servers_own(token_at(tokens, at - 2))) continue;
    if (is_qualified || !has_table || tokens[at - 1].is_any({"from", "join", "lateral"})) {
      if (!tokens[at].is_any({"lateral", "unnest", "generate_series"})) return true;
    }
  }
  return false;
}

// By what follows each FROM and JOIN. A statement that has neither may call the store's functions.
void add_sources(Tokens tokens, Command& command) {
  if (is_control(tokens)) return;
  bool has_catalog = false;
  bool has_other = !is_query(tokens) || is_write(tokens);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const Token& source = tokens[at + 1];
    if (!tokens[at].is_any({"from", "join"}) || !source.is_name()) continue;
    if (is_servers_own(source) && !source.value().starts_with("pg_temp")) {
      has_catalog = true;
    } else if (!source.is_any({"unnest", "generate_series", "lateral"}) &&
               !token_at(tokens, at - 1).is("distinct")) {
      has_other = true;
    }
  }
  command.reads_store |= has_other || (!has_catalog && may_change(tokens));
  command.reads_catalog = (command.reads_catalog || has_catalog) && !command.reads_store;
}

bool administers(Tokens tokens) {
  if (tokens[0].is("checkpoint") || (tokens[0].is("alter") && token_at(tokens, 1).is("system")))
    return true;
  return tokens[0].is("select") &&
         has(tokens, {"pg_reload_conf", "pg_rotate_logfile", "pg_switch_wal", "pg_backup_start",
                      "pg_backup_stop", "pg_start_backup", "pg_stop_backup",
                      "pg_create_restore_point", "pg_stat_statements_reset"});
}

void add_command(Tokens tokens, Command& command) {
  const Token& verb = tokens[0];
  const Token& second = token_at(tokens, 1);
  if (const Boundary boundary = boundary_of(tokens); boundary != Boundary::none) {
    const bool stays_open =
        boundary == Boundary::undoes_part && command.boundary == Boundary::opens;
    if (!stays_open) command.boundary = boundary;
    command.commits = verb.is_any({"commit", "end"});
  }
  auto [weight, name] = work_of(tokens);
  if (command.name.empty() || weight > command.weight) {
    command.weight = weight;
    command.name = std::move(name);
  }
  command.claims |= has(tokens, {"skip"}) && has(tokens, {"locked"});
  command.changes |= may_change(tokens);
  if (administers(tokens)) {
    command.administers = true;
  } else {
    add_sources(tokens, command);
  }
  command.fixes_snapshot |= verb.is("set") && has(tokens, {"isolation"}) && has(tokens, {"only"});
  const bool forgets = verb.is_any({"deallocate", "discard"});
  command.forgets_prepared |= forgets && tokens.back().is("all");
  command.forgets_one |= verb.is("deallocate") && !tokens.back().is("all");
  command.defines |= verb.is_any({"prepare", "create"});
  command.prepares |= verb.is("prepare");
  command.streams |= verb.is("copy") && has(tokens, {"stdin", "stdout"});
  command.sets_timeout |= verb.is("set") && has(tokens, {"statement_timeout"});
  command.keeps_state |=
      forgets || verb.is_any({"prepare", "listen", "declare", "load", "do"}) ||
      (verb.is("set") && !second.is_any({"local", "transaction", "constraints"})) ||
      has(tokens, {"set_config", "temp", "temporary", "pg_advisory_lock", "pg_try_advisory_lock",
                   "pg_advisory_lock_shared", "pg_try_advisory_lock_shared"});
}

}  // namespace

Command command_of(std::string_view sql) {
  const std::vector<Token> all = scan(sql, Dialect::postgres);
  Command command;
  for (Tokens rest = all; !rest.empty();) {
    const std::size_t size = find_outermost(rest, {";"});
    if (size > 0) add_command(rest.first(size), command);
    rest = rest.subspan(std::min(size + 1, rest.size()));
  }
  if (command.name.empty()) command.name = "empty";
  return command;
}

std::size_t parameter_count(std::string_view sql) {
  std::size_t highest = 0;
  if (!contains(sql, "$")) return highest;
  for (const Token& token : scan(sql, Dialect::postgres)) {
    if (token.kind != Token::Kind::parameter) continue;
    highest =
        std::max(highest, static_cast<std::size_t>(number_after(token.text, "$").value_or(0)));
  }
  return highest;
}

std::optional<std::vector<std::optional<std::string>>> parse_parameters(std::string_view list) {
  std::vector<std::optional<std::string>> values;
  while (take(list, "$")) {
    if (take_while(list, is_digit).empty() || !take(list, " = ")) return std::nullopt;
    std::optional<std::string>& value = values.emplace_back();
    while (take(list, "'")) {
      if (!contains(list, "'")) return std::nullopt;
      value ? * value += '\'' : value.emplace();
      *value += take_until(list, "'");
    }
    if (!value && !take(list, "NULL")) return std::nullopt;
    take(list, ", ");
  }
  return is_blank(list) ? std::optional(std::move(values)) : std::nullopt;
}

}  // namespace headroom::analyzer::logs
