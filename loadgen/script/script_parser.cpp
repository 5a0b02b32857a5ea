#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "loadgen/script/expression_parser.h"
#include "loadgen/script/limits.h"
#include "loadgen/script/program.h"
#include "loadgen/script/references.h"
#include "sql/files/statement_builder.h"

namespace headroom::loadgen {
namespace {

void check_size(std::string_view text, const std::string& path) {
  if (text.size() > kMaxScriptBytes) {
    throw InputError(fmt::format("{}: a script may be at most {}. Data belongs in --setup", path,
                                 format_bytes(kMaxScriptBytes)));
  }
  for (Place place{path, 1}; !text.empty(); ++place.line) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    if (length > kMaxScriptLineBytes) {
      place.fail("this line is longer than the limit of " + format_bytes(kMaxScriptLineBytes));
    }
    text.remove_prefix(length);
  }
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
  text.remove_prefix(word.size());
  return word;
}

std::optional<Duration> sleep_unit(std::string_view name) {
  const Token unit{Token::Kind::word, name};
  if (unit.is("us")) return std::chrono::microseconds(1);
  if (unit.is("ms")) return std::chrono::milliseconds(1);
  if (unit.is_any({"s", ""})) return std::chrono::seconds(1);
  return std::nullopt;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t space = odd_space_length(text);
    plain += space > 0 ? ' ' : text[0];
    text.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return plain;
}

class ScriptParser {
 public:
  explicit ScriptParser(Program& program)
      : rest_(program.text),
        program_(program),
        place_{program.path, 1},
        statement_(program.dialect) {}

  void parse() {
    while (!rest_.empty()) {
      const Token token = first_token(rest_, script_syntax_of(program_.dialect));
      if (rest_.starts_with("\\;") || rest_.starts_with("\\:")) {
        add_token({Token::Kind::symbol, rest_.substr(1, 1)});
        advance(2);
      } else if (token.is("\\")) {
        end_statement();
        read_meta_command();
      } else {
        statement_.ends_at(token) ? end_statement() : add_token(token);
        advance(token.text.size());
      }
    }
    end_statement();
    if (!branches_.empty()) at_line(branches_.back().line).fail("this \\if has no \\endif");
    if (pipeline_line_) at_line(*pipeline_line_).fail("this \\startpipeline has no \\endpipeline");
    if (program_.steps.empty()) throw InputError(program_.path + ": the script has no commands");
    describe_statements();
  }

 private:
  // An \if that is still open.
  struct Branch {
    int line = 0;
    std::optional<std::size_t> test;  // the jump past the current arm; none after \else
    std::vector<std::size_t> exits;   // the jumps from the ends of earlier arms
  };

  Place at_line(int line) const { return {program_.path, line}; }

  void advance(std::size_t bytes) {
    place_.line += static_cast<int>(std::ranges::count(rest_.substr(0, bytes), '\n'));
    rest_.remove_prefix(bytes);
  }

  std::size_t add(Step step) {
    if (step.line == 0) step.line = place_.line;
    step.conditional = !branches_.empty();
    program_.steps.push_back(std::move(step));
    return program_.steps.size() - 1;
  }

  void land(std::size_t jump) { program_.steps[jump].target = program_.steps.size(); }

  Expression expression(std::string_view text) {
    return parse_expression(text, place_, program_.variables);
  }

  void add_token(const Token& token) {
    const auto at = static_cast<std::size_t>(token.text.data() - program_.text.data());
    if (statement_.empty()) from_ = at;
    if (!token.is_blank()) to_ = at + token.text.size();
    statement_.add(token, place_);
  }

  void end_statement() {
    StatementBuilder built = std::exchange(statement_, StatementBuilder(program_.dialect));
    if (built.empty()) return;
    const int line = built.line();
    std::string text = std::move(built).finish(program_.path);
    if (copies_from_stdin(text)) {
      at_line(line).fail("a script cannot COPY from stdin. Load the rows with --setup");
    }
    if (syntax_of(program_.dialect).use_statement &&
        TokenCursor(text, program_.dialect).skip("use")) {
      at_line(line).fail("USE is refused: the script runs in a database of our own");
    }
    add({.kind = Step::Kind::execute,
         .line = line,
         .target = program_.statements.size(),
         .references = find_references(text, program_.variables, program_.dialect)});
    program_.statements.push_back(
        {.text = std::move(text), .line = line, .from = from_, .to = to_});
    after_statement_ = true;
  }

  // A meta-command ends with its line, unless a backslash continues it.
  void read_meta_command() {
    std::string command;
    std::size_t end = 1;
    for (bool continues = true; continues && end < rest_.size();) {
      std::string_view line = rest_.substr(end, rest_.find('\n', end) - end);
      end = std::min(end + line.size() + 1, rest_.size());
      line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
      continues = line.ends_with('\\');
      command.append(line.substr(0, line.size() - (continues ? 1 : 0))).append(" ");
    }
    command = with_plain_spaces(command);
    std::string_view arguments = command;
    const std::string name = lower_case(take_word(arguments));
    meta_command(name, arguments);
    after_statement_ = false;
    advance(end);
  }

  void meta_command(const std::string& name, std::string_view arguments) {
    if (name == "set") return set(arguments);
    if (name == "sleep") return sleep(arguments);
    if (name == "gset" || name == "aset") return store(name, arguments);
    if (name == "if") return open_branch(arguments);
    if (name == "elif" || name == "else" || name == "endif") return next_arm(name, arguments);
    if (name == "startpipeline" || name == "syncpipeline" || name == "endpipeline") {
      return pipeline(name, arguments);
    }
    if (name == "shell" || name == "setshell") {
      place_.fail(fmt::format("\\{} is refused: a script may not run programs", name));
    }
    if (name == "setrandom") place_.fail("\\setrandom is obsolete. Write \\set NAME random(A, B)");
    place_.fail(fmt::format(
        "\\{} is not a command of pgbench scripts.{}", shortened(name, 40),
        suggestion(name, {"set", "sleep", "gset", "aset", "if", "elif", "else", "endif"})));
  }

  void expect_nothing_more(std::string_view name, std::string_view arguments) const {
    const std::string_view extra = take_word(arguments);
    if (extra.empty() || extra.starts_with("--")) return;
    place_.fail(fmt::format("unexpected '{}' after \\{}", shortened(extra, 40), name));
  }

  void set(std::string_view arguments) {
    const std::string_view name = take_word(arguments);
    if (!is_name(name)) {
      place_.fail(fmt::format("\\set needs a name of letters, digits and _, not '{}'",
                              shortened(name, 40)));
    }
    add({.kind = Step::Kind::set,
         .target = program_.variables.number(name),
         .expression = expression(arguments)});
  }

  void sleep(std::string_view arguments) {
    const std::string_view word = take_word(arguments);
    const bool is_variable = word.starts_with(':') && is_name(word.substr(1));
    const std::string_view amount =
        is_variable ? word : word.substr(0, word.find_first_not_of("+-0123456789"));
    const auto unit =
        sleep_unit(amount == word ? take_word(arguments) : word.substr(amount.size()));
    if (amount.empty() || !unit) {
      place_.fail("\\sleep takes a whole number or a :variable, and then us, ms or s");
    }
    expect_nothing_more("sleep", arguments);
    add({.kind = Step::Kind::sleep, .expression = expression(amount), .unit = *unit});
  }

  void store(const std::string& name, std::string_view arguments) {
    if (!after_statement_) place_.fail(fmt::format("\\{} must follow an SQL statement", name));
    Step& step = program_.steps.back();
    step.stores = name == "gset" ? Step::Stores::one_row : Step::Stores::last_rows;
    std::string_view rest = arguments;
    const std::string_view prefix = take_word(rest);
    if (is_name(prefix)) step.prefix = prefix;
    expect_nothing_more(name, is_name(prefix) ? rest : arguments);
  }

  std::size_t add_test(std::string_view condition) {
    return add({.kind = Step::Kind::jump_unless, .expression = expression(condition)});
  }

  void open_branch(std::string_view condition) {
    if (branches_.size() == kMaxIfDepth) {
      place_.fail(fmt::format("\\if is nested more than {} deep", kMaxIfDepth));
    }
    const std::size_t test = add_test(condition);
    branches_.push_back({place_.line, test});
  }

  void next_arm(const std::string& name, std::string_view arguments) {
    if (branches_.empty()) place_.fail(fmt::format("this \\{} has no \\if", name));
    if (name != "elif") expect_nothing_more(name, arguments);
    Branch& branch = branches_.back();
    if (name == "endif") {
      if (branch.test) land(*branch.test);
      for (const std::size_t exit : branch.exits) land(exit);
      branches_.pop_back();
      return;
    }
    if (!branch.test) place_.fail(fmt::format("\\{} cannot come after \\else", name));
    branch.exits.push_back(add({Step::Kind::jump}));
    land(*branch.test);
    branch.test = name == "elif" ? std::optional(add_test(arguments)) : std::nullopt;
  }

  // The statements of a pipeline run one after another, so its marks add no step.
  void pipeline(const std::string& name, std::string_view arguments) {
    expect_nothing_more(name, arguments);
    if (!branches_.empty()) pipeline_in_branch_ = true;  // then only a run could pair the marks
    const bool starts = name == "startpipeline";
    if (pipeline_in_branch_) return pipeline_line_.reset();
    if (starts && pipeline_line_) place_.fail("\\startpipeline cannot come inside a pipeline");
    if (!starts && !pipeline_line_) place_.fail(fmt::format("\\{} has no \\startpipeline", name));
    if (starts) pipeline_line_ = place_.line;
    if (name == "endpipeline") pipeline_line_.reset();
  }

  void describe_statements() {
    std::vector<bool> is_set;
    for (const std::string& name : program_.variables.all()) {
      is_set.push_back(std::ranges::count(kAutomaticVariables, name) > 0);
    }
    for (const Step& step : program_.steps) {
      if (step.kind == Step::Kind::set) is_set[step.target] = true;
    }
    for (const Step& step : program_.steps) {
      if (step.kind != Step::Kind::execute) continue;
      describe_statement(program_.statements[step.target], step.references, is_set,
                         program_.dialect);
    }
  }

  std::string_view rest_;
  Program& program_;
  Place place_;
  StatementBuilder statement_;
  std::size_t from_ = 0;  // of that statement
  std::size_t to_ = 0;
  std::vector<Branch> branches_;
  std::optional<int> pipeline_line_;
  bool pipeline_in_branch_ = false;
  bool after_statement_ = false;
};

}  // namespace

Script parse_script(std::string_view text, const std::string& path, Dialect dialect) {
  check_size(text, path);
  auto program = std::make_shared<Program>();
  program->path = path;
  program->dialect = dialect;
  program->name = std::filesystem::path(path).stem().string();
  program->text = text;
  ScriptParser(*program).parse();
  return Script(std::move(program));
}

}  // namespace headroom::loadgen
