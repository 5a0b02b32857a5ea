#include "loadgen/trace/trace.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/flags/load_flags.h"
#include "cli/output.h"
#include "loadgen/scenario/scenario_file.h"

namespace headroom::cli {

Usage trace_usage() {
  return {
      .synopsis = "headroom trace FILE [FLAGS]",
      .about =
          "Summarises a job history and writes scenario.toml, fitted to it. Reads "
          "Slurm, PBS, Torque,\n"
          "Grid Engine, HTCondor, SWF, WfCommons and CSV, compressed or not.",
      .groups = {{"Flags", {columns_flag(), out_flag()}}},
      .operands = Flag::Takes::one,
      .examples = {"headroom trace sacct.txt", "headroom trace history.swf.gz --out my-cluster"}};
}

Exit trace(const Flags& flags) {
  if (!flags.operand()) throw InputError("trace needs a file. Usage: headroom trace FILE [FLAGS]");
  Output output(flags, "trace");
  const TraceSummary& summary = output.report().trace.emplace(
      loadgen::read_trace(*flags.operand(), flags.list("columns")).summary);
  output.write("scenario.toml", loadgen::fitted_scenario(summary));
  output.publish();
  return Exit::done;
}

}  // namespace headroom::cli
