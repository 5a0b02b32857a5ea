#include "loadgen/script/evaluator.h"

#include <algorithm>

#include "loadgen/script/functions.h"

namespace headroom::loadgen {

Value Evaluator::evaluate(const Expression& expression, std::span<Variable* const> variables,
                          Random& random) {
  stack_.clear();
  for (std::size_t at = 0; at < expression.size();) {
    const Instruction& instruction = expression[at++];
    switch (instruction.kind) {
      case Instruction::Kind::constant:
        stack_.push_back(instruction.value);
        break;
      case Instruction::Kind::variable:
        stack_.push_back(variables[instruction.operand]->value());
        break;
      case Instruction::Kind::call:
        call(instruction, random);
        break;
      case Instruction::Kind::jump:
        at = instruction.operand;
        break;
      case Instruction::Kind::jump_unless:
        if (!pop().is_true()) at = instruction.operand;
        break;
      case Instruction::Kind::short_circuit:
        if (stack_.back().is_null() || stack_.back().to_boolean() == instruction.value.is_true()) {
          at = instruction.operand;
        } else {
          pop();
        }
        break;
      case Instruction::Kind::require_boolean:
        if (!stack_.back().is_null()) stack_.back().to_boolean();
        break;
    }
  }
  return pop();
}

void Evaluator::call(const Instruction& instruction, Random& random) {
  const Function& function = *instruction.function;
  const auto arguments = std::span<const Value>(stack_).last(instruction.operand);
  const bool is_null = function.trait != Function::Trait::takes_null &&
                       std::ranges::any_of(arguments, &Value::is_null);
  const Value result = is_null ? Value() : function.apply(arguments, random);
  stack_.resize(stack_.size() - arguments.size());
  stack_.push_back(result);
}

Value Evaluator::pop() {
  const Value top = stack_.back();
  stack_.pop_back();
  return top;
}

}  // namespace headroom::loadgen
