#include "loadgen/capture/script.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "sql/files/place.h"
#include "sql/tokens.h"

namespace headroom::capture {
namespace {

using Verb = Command::Verb;

constexpr double kMostCount = 100'000;

// The words of one command's line.
class Words {
 public:
  Words(std::string_view line, const Place& place)
      : tokens_(scan(line, Dialect::postgres)), place_(place) {
    if (!std::ranges::all_of(tokens_, &Token::closed)) place.fail("a quote is not closed");
  }

  bool ended() const { return at_ >= tokens_.size(); }
  const Token& peek(std::size_t ahead = 0) const { return token_at(tokens_, at_ + ahead); }
  bool skip(std::string_view spelling) { return peek().is(spelling) && ++at_ > 0; }
  Token next() { return token_at(tokens_, at_++); }

  [[noreturn]] void expected(std::string_view what) const {
    place_.fail(
        fmt::format("expected {}, and found {}", what,
                    ended() ? "the end of the line" : "'" + shortened(peek().text, 40) + "'"));
  }

  std::string name(std::string_view what) {
    if (!peek().is_name()) expected(what);
    return next().value();
  }

  // As SQL.
  std::string table() {
    std::string text(peek().text);
    name("a table");
    if (!skip(".")) return text;
    text += "." + std::string(peek().text);
    name("a table");
    return text;
  }

  std::string number_text() {
    const std::string sign = skip("-") ? "-" : "";
    if (peek().kind != Token::Kind::number) expected("a number");
    return sign + std::string(next().text);
  }

  double number(double least, double most) {
    const double value = std::strtod(number_text().c_str(), nullptr);
    if (value < least || value > most)
      place_.fail(fmt::format("{} is not from {} to {}", value, least, most));
    return value;
  }

  std::string one_of(const std::vector<std::string>& known) {
    if (std::ranges::count(known, peek().value()) == 0) expected("one of " + joined(known));
    return next().value();
  }

 private:
  std::vector<Token> tokens_;
  const Place& place_;
  std::size_t at_ = 0;
};

class CaptureParser {
 public:
  CaptureParser(const Kind& kind, const LoadModel& load)
      : load_(load), rest_(kind.script), place_{kind.path, 1} {
    script_.path = kind.path;
  }

  Script parse() && {
    while (!rest_.empty()) {
      const Token token = first_token(rest_, syntax_of(Dialect::postgres));
      if (!token.closed) place_.fail("a quote or a comment is not closed");
      if (rest_.starts_with("\\;")) {
        next_.sql += ';';
        advance(2);
      } else if (token.is("\\")) {
        if (has_begun()) place_.fail("the statement before this command has no semicolon");
        const std::string_view line = rest_.substr(1, rest_.find('\n') - 1);
        Words words(line, place_);
        read_command(words);
        if (!words.ended()) words.expected("the end of the line");
        advance(line.size() + 1);
      } else {
        advance(add_to_statement(token));
      }
    }
    if (has_begun()) end_statement();
    if (std::ranges::all_of(script_.statements, &ScriptStatement::aside))
      throw InputError(script_.path + ": the script has no statement");
    return std::move(script_);
  }

 private:
  bool has_begun() const { return !next_.sql.empty(); }

  void advance(std::size_t bytes) {
    place_.line += static_cast<int>(std::ranges::count(rest_.substr(0, bytes), '\n'));
    rest_.remove_prefix(bytes);
  }

  // Returns the bytes that it took.
  std::size_t add_to_statement(const Token& token) {
    if (token.is_blank()) {
      if (has_begun() && !next_.sql.ends_with(' ')) next_.sql += ' ';
      return token.text.size();
    }
    if (!has_begun()) next_.line = place_.line;
    if (token.is(";")) {
      if (has_begun()) end_statement();
      return 1;
    }
    if (rest_.starts_with("::")) {
      next_.sql += "::";
      return 2;
    }
    const bool is_quoted = rest_.starts_with(":'");
    const std::size_t length = token.is(":") ? name_length(rest_.substr(is_quoted ? 2 : 1)) : 0;
    if (length > 0 && (!is_quoted || rest_.substr(2 + length).starts_with('\''))) {
      next_.inlined.push_back(
          {read_variable(std::string(rest_.substr(is_quoted ? 2 : 1, length))), is_quoted});
      next_.sql += fmt::format("${}", next_.parameters.size() + next_.inlined.size());
      return length + (is_quoted ? 3 : 1);
    }
    if (token.position() > next_.parameters.size())
      place_.fail(fmt::format(
          "nothing gives {} a value. Put \\bind and its values before the statement", token.text));
    next_.sql += token.text;
    return token.text.size();
  }

  void end_statement() {
    script_.commands.push_back({.line = next_.line, .target = script_.statements.size()});
    script_.statements.push_back(std::exchange(next_, {}));
  }

  std::size_t number_of(const std::string& name) {
    const auto found = std::ranges::find(script_.variables, name);
    if (found != script_.variables.end()) return found - script_.variables.begin();
    script_.variables.push_back(name);
    script_.is_named.push_back(false);
    return script_.variables.size() - 1;
  }

  std::size_t read_variable(const std::string& name) {
    if (std::ranges::count(script_.variables, name) > 0) return number_of(name);
    if (!load_.values.contains(name)) {
      place_.fail(fmt::format("nothing has set :{}, and capture.toml has no such value.{}",
                              shortened(name, 60), suggestion(name, script_.variables)));
    }
    const std::size_t number = number_of(name);
    script_.is_named[number] = true;
    return number;
  }

  std::size_t set_variable(Words& words) {
    if (!words.skip(":")) words.expected("a :variable");
    const std::string name = words.name("a variable's name");
    if (load_.values.contains(name))
      place_.fail(fmt::format(":{} is a value of capture.toml, and cannot be set", name));
    return number_of(name);
  }

  Argument argument(Words& words) {
    if (words.skip(":")) return {read_variable(words.name("a variable's name"))};
    if (words.skip("null")) return {};
    if (words.peek().kind == Token::Kind::string) return {.literal = words.next().value()};
    if (!words.peek().is("-") && words.peek().kind != Token::Kind::number)
      words.expected("a :variable, a string, a number or NULL");
    return {.literal = words.number_text()};
  }

  std::vector<Argument> arguments(Words& words) {
    std::vector<Argument> all;
    while (!words.ended()) all.push_back(argument(words));
    return all;
  }

  static double option_value(const std::string& key, Words& words) {
    if (key == "newest" || key == "nullable") return 1;
    return key == "share" ? words.number(0, 10)
                          : words.number(1, key == "among" ? 1e12 : kMostCount);
  }

  // Pairings and options, in any order.
  void read_pairings(Words& words, const std::vector<std::string>& options, Command& command) {
    while (!words.ended()) {
      if (words.peek().is(":")) {
        const std::size_t variable = set_variable(words);
        if (!words.skip("=")) words.expected("=");
        const bool is_place = words.peek().kind == Token::Kind::number;
        command.outputs.push_back(
            {is_place ? words.number_text() : words.name("a column"), {variable}});
      } else if (words.peek(1).is("=")) {
        std::string column = words.name("a column");
        words.next();
        command.inputs.push_back({std::move(column), argument(words)});
      } else {
        if (options.empty()) words.expected("column=VALUE");
        const std::string key = words.one_of(options);
        command.options[key] = option_value(key, words);
      }
    }
  }

  // Each choice has a value for every variable, and then its weight.
  void read_choices(Words& words, Command& command) {
    command.verb = Verb::choose;
    while (words.skip(",")) command.outputs.push_back({"", {set_variable(words)}});
    do {
      for (std::size_t n = 0; n <= command.outputs.size(); ++n)
        command.arguments.push_back(argument(words));
      command.numbers.push_back(words.number(1e-9, 1e18));
    } while (!words.ended());
  }

  void read_value_source(const std::string& name, Words& words, Command& command) {
    // It is set only after what it is made from has been read.
    Words head = words;
    words.next();
    words.next();
    if (name == "clock" || name == "number") {
      command.verb = name == "clock" ? Verb::clock : Verb::number;
      command.numbers = {words.number(-9e18, 9e18)};
      command.numbers.push_back(words.number(command.numbers[0], 9e18));
      if (!words.ended())
        command.unit = name == "clock"
                           ? words.one_of({"date", "seconds", "milliseconds", "microseconds"})
                           : words.one_of({"real"});
    } else if (name == "choose") {
      read_choices(words, command);
    } else if (name == "new") {
      command.verb = Verb::make;
      command.unit = words.one_of({"uuid", "ordered_uuid", "text", "bytes", "number"});
      if (command.unit == "text" || command.unit == "bytes")
        command.numbers = {words.number(0, 1e8)};
      if (command.unit == "number") {
        command.name = words.table();
        command.outputs = {{words.name("a column")}};
      }
    } else {
      command.verb = name == "join" ? Verb::join : Verb::array;
      command.arguments = arguments(words);
    }
    command.target = set_variable(head);
  }

  void read_row_command(const std::string& name, Words& words, Command& command) {
    static const std::map<std::string, std::pair<Verb, std::vector<std::string>>> verbs{
        {"row", {Verb::row, {"newest", "nullable", "among", "skew", "count"}}},
        {"take", {Verb::take, {"count"}}},
        {"put", {Verb::put, {}}},
        {"forget", {Verb::forget, {}}},
        {"result", {Verb::result, {"row"}}},
        {"refill", {Verb::refill, {"share"}}}};
    const auto& [verb, options] = verbs.at(name);
    command.verb = verb;
    if (verb != Verb::result)
      command.name =
          verb == Verb::take || verb == Verb::put ? words.name("a stage") : words.table();
    read_pairings(words, options, command);
    const bool reads = verb == Verb::row || verb == Verb::take || verb == Verb::result;
    if ((reads ? command.outputs : command.inputs).empty())
      words.expected(reads ? ":variable=column" : "column=VALUE");
    if (verb != Verb::result) return;
    if (script_.statements.empty()) place_.fail("\\result must follow a statement");
    script_.statements.back().gives_result = true;
  }

  void read_command(Words& words) {
    const auto is_any = [](const std::string& name, std::initializer_list<std::string_view> names) {
      return std::ranges::count(names, name) > 0;
    };
    const std::string name = words.one_of({"aside", "array", "bind", "choose", "clock", "execute",
                                           "forget", "join", "new", "number", "put", "refill",
                                           "repeat", "result", "row", "sleep", "take"});
    Command command{.line = place_.line};
    if (name == "aside") {
      next_.aside = true;
    } else if (name == "repeat") {
      next_.repeat = words.number(0, kMostCount);
    } else if (name == "bind" || name == "execute") {
      next_.parameters = arguments(words);
      next_.prepared = name == "execute";
    } else if (name == "sleep") {
      command.verb = Verb::sleep;
      command.numbers = {words.number(0, 1e9)};
      if (words.one_of({"ms", "s"}) == "s") command.numbers[0] *= 1000;
    } else if (is_any(name, {"row", "take", "put", "forget", "result", "refill"})) {
      read_row_command(name, words, command);
    } else {
      read_value_source(name, words, command);
    }
    if (command.verb != Verb::send) script_.commands.push_back(std::move(command));
  }

  const LoadModel& load_;
  std::string_view rest_;
  Place place_;
  Script script_;
  ScriptStatement next_;
};

}  // namespace

Script parse_script(const Kind& kind, const LoadModel& load) {
  return CaptureParser(kind, load).parse();
}

}  // namespace headroom::capture
