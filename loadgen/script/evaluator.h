#pragma once

#include <span>
#include <vector>

#include "loadgen/script/program.h"
#include "loadgen/script/variables.h"

namespace headroom::loadgen {

class Random;

// Runs expressions. It keeps its stack between them, so as not to allocate.
class Evaluator {
 public:
  // `variables` are the script's, by number. Throws ScriptFault.
  Value evaluate(const Expression& expression, std::span<Variable* const> variables,
                 Random& random);

 private:
  void call(const Instruction& instruction, Random& random);
  Value pop();

  std::vector<Value> stack_;
};

}  // namespace headroom::loadgen
