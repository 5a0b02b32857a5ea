#include "cli/help/completion.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"

namespace headroom::cli {

Usage completion_usage() {
  return {.synopsis = "headroom completion SHELL",
          .about =
              "Prints the completion script for bash, zsh or fish. Installing Headroom puts "
              "them in place.",
          .operands = Flag::Takes::one,
          .examples = {"source <(headroom completion bash)",
                       "headroom completion fish > ~/.config/fish/completions/headroom.fish"},
          .choices = shells()};
}

Exit completion(const Flags& flags) {
  if (!flags.operand()) throw InputError("completion needs a shell: " + joined(shells()));
  print(completion_script(*flags.operand(), commands()));
  return Exit::done;
}

}  // namespace headroom::cli
