#include "loadgen/capture/pass.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "base/scanning.h"
#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom::capture {
namespace {

using Verb = Command::Verb;

std::uint64_t hash_of(const std::string& table, const std::string& column, const db::Value& value) {
  const std::hash<std::string> hash;
  return mixed(mixed(hash(table), hash(column)), value ? hash(*value) : 0);
}

std::string array_of(const db::Row& elements) {
  std::string text = "{";
  for (const db::Value& element : elements) {
    text += text.size() > 1 ? "," : "";
    text += element ? "\"" : "NULL";
    for (const char letter : element.value_or("")) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
    text += element ? "\"" : "";
  }
  return text + '}';
}

// Only a number or a word goes in without quotes, whatever the store holds.
std::string literal_of(const db::Value& value, bool quoted) {
  if (!value) return "NULL";
  const bool is_number = !value->empty() &&
                         value->find_first_not_of("0123456789.e+-") == std::string::npos &&
                         !contains(*value, "--");
  return !quoted && is_number ? ((*value)[0] == '-' ? " " : "") + *value
                              : sql_string(*value, Dialect::postgres);
}

}  // namespace

void Board::put(const std::string& stage, Item item) {
  constexpr std::size_t kMostWaiting = 10'000;
  const std::lock_guard lock(mutex_);
  std::deque<Item>& items = stages_[stage];
  items.push_back(std::move(item));
  if (items.size() > kMostWaiting) items.pop_front();
}

std::vector<Item> Board::take(const std::string& stage, std::size_t most) {
  const std::lock_guard lock(mutex_);
  std::vector<Item> taken;
  for (std::deque<Item>& items = stages_[stage]; !items.empty() && taken.size() < most;
       items.pop_front())
    taken.push_back(std::move(items.front()));
  return taken;
}

bool Board::lease(std::uint64_t row) {
  const std::lock_guard lock(mutex_);
  return leased_.insert(row).second;
}

void Board::release(const std::vector<std::uint64_t>& rows) {
  const std::lock_guard lock(mutex_);
  for (const std::uint64_t row : rows) leased_.erase(row);
}

void Board::forget(std::uint64_t value) {
  const std::lock_guard lock(mutex_);
  gone_.insert(value);
}

bool Board::is_gone(std::uint64_t value) {
  const std::lock_guard lock(mutex_);
  return gone_.contains(value);
}

Pass::Pass(const Script& script, const Supply& supply, Board& board, Random& random, bool writes)
    : script_(script),
      supply_(supply),
      board_(board),
      random_(random),
      writes_(writes),
      values_(script.variables.size()) {
  for (std::size_t at = 0; at < values_.size(); ++at) {
    if (script.is_named[at]) values_[at] = {supply.named(script.variables[at])};
  }
}

void Pass::run(Sender& sender, std::vector<Item> followed) {
  followed_ = std::move(followed);
  for (const Command& command : script_.commands) {
    if (!perform(command, sender)) return;
  }
}

double Pass::uniform() { return static_cast<double>(random_()) * 0x1p-32; }

db::Row Pass::values_of(const Argument& argument) const {
  return argument.variable ? values_[*argument.variable] : db::Row{argument.literal};
}

bool Pass::perform(const Command& command, Sender& sender) {
  const auto is_unset = [&](const Argument& one) {
    return one.variable && values_[*one.variable].empty();
  };
  const auto set = [&](db::Value value) { values_[command.target] = {std::move(value)}; };
  if (std::ranges::any_of(command.arguments, is_unset)) return true;
  switch (command.verb) {
    case Verb::clock:
      set(clock_value(command));
      break;
    case Verb::number: {
      const double range = command.numbers[1] - command.numbers[0];
      set(command.unit.empty() ? std::to_string(std::llround(command.numbers[0] +
                                                             std::floor(uniform() * (range + 1))))
                               : fmt::format("{:.6f}", command.numbers[0] + uniform() * range));
      break;
    }
    case Verb::choose:
      choose(command);
      break;
    case Verb::make:
      set(new_value(command));
      break;
    case Verb::join:
    case Verb::array: {
      db::Row all;
      for (const Argument& argument : command.arguments)
        std::ranges::copy(values_of(argument), std::back_inserter(all));
      std::string text = command.verb == Verb::array ? array_of(all) : "";
      for (const db::Value& part : command.verb == Verb::join ? all : db::Row())
        text += part.value_or("");
      set(std::move(text));
      break;
    }
    case Verb::row:
      draw_rows(command);
      break;
    case Verb::take:
      take(command);
      break;
    case Verb::put:
      put(command);
      break;
    case Verb::forget:
      for (const db::Value& value : values_of(command.inputs[0].argument))
        board_.forget(hash_of(command.name, command.inputs[0].column, value));
      break;
    case Verb::result:
      read_result(command);
      break;
    case Verb::refill:
      refills.emplace_back(&command, values_of(command.inputs[0].argument));
      break;
    case Verb::sleep:
      return sender.sleep(command.numbers[0]);
    case Verb::send: {
      const ScriptStatement& statement = script_.statements[command.target];
      const auto lacks = [&](const ScriptStatement::Inlined& one) {
        return values_[one.variable].empty();
      };
      last_ = {};
      if (std::ranges::any_of(statement.parameters, is_unset) ||
          std::ranges::any_of(statement.inlined, lacks))
        break;
      std::optional<db::Result> result = sender.send(command.target, values_);
      if (!result) return false;
      last_ = std::move(*result);
    }
  }
  return true;
}

void Pass::choose(const Command& command) {
  double draw = uniform() * std::accumulate(command.numbers.begin(), command.numbers.end(), 0.0);
  std::size_t at = 0;
  while (at + 1 < command.numbers.size() && (draw -= command.numbers[at]) >= 0) ++at;
  at *= command.outputs.size() + 1;
  values_[command.target] = values_of(command.arguments[at]);
  for (const Pairing& other : command.outputs)
    values_[*other.argument.variable] = values_of(command.arguments[++at]);
}

std::string Pass::clock_value(const Command& command) {
  constexpr std::size_t kDateBytes = 10;
  const double now = to_seconds(std::chrono::system_clock::now().time_since_epoch());
  const double time =
      now + command.numbers[0] + uniform() * (command.numbers[1] - command.numbers[0]);
  if (command.unit.empty()) return supply_.clock().text_of(time);
  if (command.unit == "date") return supply_.clock().text_of(time).substr(0, kDateBytes);
  return std::to_string(std::llround(time * (command.unit == "seconds"        ? 1
                                             : command.unit == "milliseconds" ? 1e3
                                                                              : 1e6)));
}

std::string Pass::new_value(const Command& command) {
  if (command.unit == "number") return std::to_string(supply_.next_key(command));
  const std::uint64_t serial = supply_.serial();
  const std::uint64_t hash = mixed(serial, 0x5EED);
  std::string text;
  if (command.unit == "text") {
    append_noise(hash, static_cast<std::size_t>(command.numbers[0]), text);
  } else if (command.unit == "bytes") {
    for (text = "\\x"; text.size() < 2 * static_cast<std::size_t>(command.numbers[0]) + 2;)
      text += fmt::format("{:02x}", mixed(hash, text.size()) % 256);
  } else {
    constexpr std::uint64_t kPastAll = 0xFFFF'FFF0'0000'0000;
    append_uuid(command.unit == "uuid" ? hash : kPastAll + serial, mixed(hash, 1), text);
  }
  return text;
}

const db::Row* Pass::draw_row(const Command& command, const Pool& pool,
                              const std::vector<std::size_t>* fitting) {
  constexpr int kMostDraws = 30;
  const std::size_t count = fitting ? fitting->size() : pool.rows.size();
  const db::Row* row = nullptr;
  for (int draws = 0; draws < kMostDraws; ++draws) {
    const auto at = static_cast<std::size_t>(std::pow(uniform(), command.option("skew", 1)) *
                                             static_cast<double>(count));
    row = &pool.rows[fitting ? (*fitting)[at] : at];
    std::uint64_t whole = 0;
    bool is_gone = false;
    for (std::size_t n = 0; n < command.outputs.size(); ++n) {
      const std::uint64_t hash = hash_of(command.name, command.outputs[n].column, (*row)[n]);
      is_gone |= board_.is_gone(hash);
      whole += hash;
    }
    const auto& first = values_[*command.outputs[0].argument.variable];
    if (is_gone || (command.option("count", 1) > 1 && std::ranges::count(first, (*row)[0]) > 0))
      continue;
    if (!writes_) break;
    if (!board_.lease(whole)) continue;
    leases_.push_back(whole);
    break;
  }
  return row;
}

// It gives values only to those of its variables that a \take has left without.
void Pass::draw_rows(const Command& command) {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < command.outputs.size(); ++at) {
    if (values_[*command.outputs[at].argument.variable].empty()) open.push_back(at);
  }
  const Pool& pool = supply_.pool(command);
  db::Row conditions;
  for (const Pairing& input : command.inputs) {
    if (is_fixed(input.argument, script_)) continue;
    const db::Row& value = values_[*input.argument.variable];
    conditions.push_back(value.empty() ? db::Value() : value.front());
  }
  const auto fitting = pool.by_conditions.find(Pool::key_of(conditions));
  for (int n = 0; !open.empty() && n < static_cast<int>(command.option("count", 1)); ++n) {
    const db::Row* row =
        pool.rows.empty()
            ? nullptr
            : draw_row(command, pool,
                       fitting == pool.by_conditions.end() ? nullptr : &fitting->second);
    for (const std::size_t at : open)
      values_[*command.outputs[at].argument.variable].push_back(row ? (*row)[at] : db::Value());
  }
}

void Pass::take(const Command& command) {
  const std::vector<Item> items =
      followed_.empty()
          ? board_.take(command.name, static_cast<std::size_t>(command.option("count", 1)))
          : std::exchange(followed_, {});
  for (const Item& item : items) {
    for (const auto& [column, argument] : command.outputs) {
      if (item.contains(column)) values_[*argument.variable].push_back(item.at(column));
    }
  }
}

void Pass::put(const Command& command) {
  std::vector<Item> items;
  for (const auto& [column, argument] : command.inputs) {
    if (values_of(argument).empty()) return;
    items.resize(std::max(items.size(), values_of(argument).size()));
  }
  for (const auto& [column, argument] : command.inputs) {
    const db::Row values = values_of(argument);
    for (std::size_t at = 0; at < items.size(); ++at)
      items[at][column] = values[at % values.size()];
  }
  puts.emplace_back(&command, std::move(items));
}

void Pass::read_result(const Command& command) {
  const auto wanted = static_cast<std::size_t>(command.option("row", 0));
  for (const auto& [column, argument] : command.outputs) {
    auto at =
        static_cast<std::size_t>(std::ranges::find(last_.columns, column) - last_.columns.begin());
    if (is_digit(column[0])) at = std::strtoull(column.c_str(), nullptr, 10) - 1;
    if (last_.columns.size() == 1) at = 0;
    db::Row& values = values_[*argument.variable];
    values.clear();
    for (std::size_t n = 0; n < last_.rows.size() && at < last_.columns.size(); ++n) {
      // A function that finds nothing still returns a row.
      if (last_.rows[n][at] && (wanted == 0 || n == (wanted - 1) % last_.rows.size()))
        values.push_back(last_.rows[n][at]);
    }
  }
}

Wording::Wording(const ScriptStatement& statement, const std::string& sql)
    : statement_(&statement) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  const char* copied = sql.data();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::size_t number = tokens[at].position();
    if (number <= statement.parameters.size()) continue;
    const bool is_cast = token_at(tokens, at + 1).is(":") && token_at(tokens, at + 3).is_name();
    pieces_.push_back({{copied, tokens[at].text.data()},
                       statement.inlined.at(number - statement.parameters.size() - 1),
                       is_cast ? "::" + std::string(tokens[at + 3].text) : ""});
    copied = tokens[at].text.data() + tokens[at].text.size();
  }
  pieces_.push_back({copied});
}

std::string Wording::text(const std::vector<db::Row>& values) const {
  std::string sql;
  for (const Piece& piece : pieces_) {
    sql += piece.text;
    if (!piece.then) continue;
    // Outside a list, a variable that has several values stands for its first.
    const bool is_list = piece.text.ends_with('(') || piece.text.ends_with('[');
    const db::Row& items = values[piece.then->variable];
    for (std::size_t at = 0; at < (is_list ? items.size() : 1); ++at)
      sql += (at > 0 ? piece.cast + ", " : "") + literal_of(items[at], piece.then->quoted);
  }
  return sql;
}

db::Row Wording::parameters(const std::vector<db::Row>& values) const {
  db::Row all;
  all.reserve(statement_->parameters.size());
  for (const Argument& one : statement_->parameters)
    all.push_back(one.variable ? values[*one.variable].front() : one.literal);
  return all;
}

}  // namespace headroom::capture
