#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help/manual_page.h"

namespace headroom::cli {

Usage manual_usage() {
  return {.synopsis = "headroom manual",
          .about =
              "Prints the manual page in roff. Installing Headroom puts it where `man headroom` "
              "finds it.",
          .examples = {"headroom manual | man -l -"}};
}

Exit manual(const Flags& /*flags*/) {
  print(manual_page(commands()));
  return Exit::done;
}

}  // namespace headroom::cli
