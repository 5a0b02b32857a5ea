#include "loadgen/script/interpreter.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "loadgen/script/evaluator.h"
#include "loadgen/script/hashes.h"
#include "loadgen/script/random.h"
#include "sql/files/place.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

using Parameters = std::vector<std::optional<std::string>>;

// Far below where adding it to a clock would overflow.
constexpr Duration kLongestSleep = std::chrono::hours(24 * 365);

// What one client keeps for one script.
struct Binding {
  std::shared_ptr<const Program> program;
  std::vector<Variable*> variables;    // by the program's numbers
  std::vector<Parameters> parameters;  // for each statement, so that their memory is reused
};

}  // namespace

class Interpreter::Machine {
 public:
  Machine(int client_id, std::uint64_t seed, const Defines& defines)
      : random_(seed, client_id), random_at_start_(random_) {
    const auto set = [&](const std::string& name, std::int64_t value) {
      variables_.set(variables_.named(name), Value::integer(value));
    };
    set("client_id", client_id);
    set("scale", 1);
    set("random_seed", static_cast<std::int64_t>(seed));
    set("default_seed", hash_murmur2(static_cast<std::int64_t>(seed), 0));
    for (const auto& [name, text] : defines) variables_.set_text(variables_.named(name), text);
    variables_.checkpoint();
  }

  void start(const Script& script) {
    if (binding_ == nullptr || binding_->program != script.program()) bind(script.program());
    variables_.checkpoint();
    random_at_start_ = random_;
    remaining_ = binding_->program->steps;
  }

  void restart() {
    variables_.roll_back();
    random_ = random_at_start_;
    if (binding_ != nullptr) remaining_ = binding_->program->steps;
  }

  Action next() {
    try {
      return run_steps();
    } catch (const ScriptFault& fault) {
      fail(fault.what());
      return {.kind = Action::Kind::error};
    }
  }

  const Parameters& parameters() const { return binding_->parameters[step_->target]; }

  std::string text() const {
    const std::string& written = binding_->program->statements[step_->target].text;
    std::string text;
    std::string value;
    std::size_t copied = 0;
    for (const Reference& reference : step_->references) {
      const Variable& variable = *binding_->variables[reference.variable];
      if (!variable.is_set()) continue;
      variable.write(value);
      if (variable.is_null_column() && reference.role == Reference::Role::maybe) value.clear();
      text.append(written, copied, reference.offset - copied);
      // "5-:n" must not become a comment.
      if (text.ends_with('-') && value.starts_with('-') &&
          reference.role != Reference::Role::maybe) {
        text += ' ';
      }
      text += value;
      copied = reference.offset + reference.length;
    }
    text.append(written, copied);
    return text;
  }

  bool store(const std::vector<std::string>& columns, std::size_t row_count,
             std::span<const std::optional<std::string>> last_row) {
    if (columns.empty()) row_count = 0;  // it counts changed rows
    if (step_->stores == Step::Stores::one_row && row_count != 1) {
      return fail(fmt::format("\\gset needs one row, and the statement returned {}", row_count));
    }
    if (row_count == 0) return true;
    for (std::size_t at = 0; at < std::min(columns.size(), last_row.size()); ++at) {
      name_.assign(step_->prefix).append(columns[at]);
      if (!is_name(name_)) {
        return fail(fmt::format("the column '{}' cannot be a variable. Name it with AS",
                                shortened(columns[at], 40)));
      }
      variables_.set_text(variables_.named(name_), last_row[at]);
    }
    return true;
  }

  const std::string& error() const { return error_; }

 private:
  void bind(const std::shared_ptr<const Program>& program) {
    binding_ = &bindings_[program.get()];
    if (binding_->program) return;
    binding_->program = program;
    for (const std::string& name : program->variables.all()) {
      binding_->variables.push_back(&variables_.named(name));
    }
    for (const Step& step : program->steps) {
      if (step.kind != Step::Kind::execute) continue;
      binding_->parameters.emplace_back(
          std::ranges::count(step.references, Reference::Role::parameter, &Reference::role));
    }
  }

  Action run_steps() {
    while (!remaining_.empty()) {
      step_ = &remaining_.front();
      remaining_ = remaining_.subspan(1);
      switch (step_->kind) {
        case Step::Kind::execute:
          return execution();
        case Step::Kind::sleep:
          return {.kind = Action::Kind::sleep, .sleep = sleep_time()};
        case Step::Kind::set:
          variables_.set(*binding_->variables[step_->target], evaluate());
          break;
        case Step::Kind::jump_unless:
          if (!evaluate().is_true()) jump();
          break;
        case Step::Kind::jump:
          jump();
          break;
      }
    }
    return {.kind = Action::Kind::done};
  }

  Value evaluate() { return evaluator_.evaluate(step_->expression, binding_->variables, random_); }

  void jump() { remaining_ = std::span(binding_->program->steps).subspan(step_->target); }

  Duration sleep_time() {
    const Value amount = evaluate();
    const std::int64_t units =
        (amount.is_real() ? Value::real(std::trunc(amount.to_real())) : amount).to_integer();
    return step_->unit * std::clamp<std::int64_t>(units, 0, kLongestSleep / step_->unit);
  }

  Action execution() {
    Action action{.kind = Action::Kind::execute,
                  .statement = step_->target,
                  .wants_row = step_->stores != Step::Stores::nothing,
                  .as_text = !binding_->program->statements[step_->target].preparable};
    if (action.as_text) return action;
    auto parameter = binding_->parameters[step_->target].begin();
    for (const Reference& reference : step_->references) {
      const Variable& variable = *binding_->variables[reference.variable];
      if (reference.role == Reference::Role::maybe) {
        action.as_text = action.as_text || variable.is_set();
        continue;
      }
      std::optional<std::string>& value = *parameter++;
      if (variable.is_null()) {  // or unset, as after an \aset that found no row
        value.reset();
      } else {
        variable.write(value ? *value : value.emplace());
      }
    }
    return action;
  }

  bool fail(std::string_view cause) {
    error_ = Place{binding_->program->path, step_->line}.describe(cause);
    remaining_ = {};
    return false;
  }

  Variables variables_;
  Random random_;
  Random random_at_start_;
  Evaluator evaluator_;
  std::unordered_map<const Program*, Binding> bindings_;
  Binding* binding_ = nullptr;
  const Step* step_ = nullptr;
  std::span<const Step> remaining_;
  std::string name_;  // of the variable being stored; kept for its memory
  std::string error_;
};

Interpreter::Interpreter(int client_id, std::uint64_t seed, const Defines& defines)
    : machine_(std::make_unique<Machine>(client_id, seed, defines)) {}
Interpreter::Interpreter(Interpreter&&) noexcept = default;
Interpreter& Interpreter::operator=(Interpreter&&) noexcept = default;
Interpreter::~Interpreter() = default;

void Interpreter::start(const Script& script) { machine_->start(script); }
void Interpreter::restart() { machine_->restart(); }
Interpreter::Action Interpreter::next() { return machine_->next(); }
const Parameters& Interpreter::parameters() const { return machine_->parameters(); }
std::string Interpreter::text() const { return machine_->text(); }
const std::string& Interpreter::error() const { return machine_->error(); }

bool Interpreter::store(const std::vector<std::string>& columns, std::size_t row_count,
                        std::span<const std::optional<std::string>> last_row) {
  return machine_->store(columns, row_count, last_row);
}

}  // namespace headroom::loadgen
