#include <csignal>
#include <cstdio>
#include <exception>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"

int main(int count, char** arguments) {
  using headroom::cli::Exit;
  // A reader of our output that goes away must not cost the user the report.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return static_cast<int>(headroom::cli::dispatch({arguments + 1, arguments + count}));
  } catch (const headroom::InputError& error) {
    headroom::cli::print_error(error.what());
    return static_cast<int>(Exit::bad_input);
  } catch (const std::exception& error) {
    headroom::cli::print_error(error.what());
    return static_cast<int>(Exit::could_not_measure);
  }
}
