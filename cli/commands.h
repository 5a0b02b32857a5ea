#pragma once

#include <span>
#include <string_view>

#include "cli/flags/flags.h"

namespace headroom::cli {

// The help, the manual page and the shell's completion are all made from these.
struct Command {
  std::string_view name;
  std::string_view purpose;
  Usage (*usage)();
  Exit (*run)(const Flags&);  // throws InputError or MeasureError
};

// One pair for each file of that name.
Usage tune_usage();
Exit tune(const Flags& flags);
Usage stress_usage();
Exit stress(const Flags& flags);
Usage digest_usage();
Exit digest(const Flags& flags);
Usage inspect_usage();
Exit inspect(const Flags& flags);
Usage capture_usage();
Exit capture_store(const Flags& flags);
Usage check_usage();
Exit check(const Flags& flags);
Usage capacity_usage();
Exit capacity(const Flags& flags);
Usage trace_usage();
Exit trace(const Flags& flags);
Usage scenario_usage();
Exit scenario(const Flags& flags);
Usage report_usage();
Exit report(const Flags& flags);
Usage explain_usage();
Exit explain(const Flags& flags);
Usage manual_usage();
Exit manual(const Flags& flags);
Usage completion_usage();
Exit completion(const Flags& flags);

std::span<const Command> commands();

// Runs the command that the first argument names.
Exit dispatch(const Arguments& arguments);

}  // namespace headroom::cli
