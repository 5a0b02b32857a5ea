#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/merging.h"
#include "cli/output.h"
#include "model/json/json.h"
#include "reports/compare/comparing.h"

namespace headroom::cli {
namespace {

namespace fs = std::filesystem;
using reports::SavedReport;

constexpr std::size_t kMostBytes = 250'000'000;

// A folder stands for the report in it.
std::string file_of(const std::string& operand) {
  std::error_code unreadable;
  return fs::is_directory(operand, unreadable) ? (fs::path(operand) / "report.json").string()
                                               : operand;
}

Report parsed(const std::string& text, const std::string& file) {
  if (file.ends_with(".html") || file.ends_with(".md")) {
    throw InputError(file + ": give the report.json beside it");
  }
  try {
    Report saved = report_from_json(text);
    if (std::ranges::count(commands(), saved.command, &Command::name) == 0) {
      throw InputError(
          fmt::format("command: '{}' is not known to this version", shortened(saved.command, 60)));
    }
    return saved;
  } catch (const InputError& error) {
    throw InputError(file + ": " + error.what());
  }
}

bool is_report_of(const Output& output, const std::string& file) {
  std::error_code absent;
  return fs::equivalent(output.folder() / "report.json", file, absent);
}

void render(const std::string& file, Output& output) {
  const std::string text = read_small_file(file, kMostBytes);
  output.report() = parsed(text, file);
  // As it is, since a later release may have written fields that we do not know.
  if (!is_report_of(output, file)) output.write("report.json", text);
  output.render();
}

std::vector<SavedReport> read_all(const std::vector<std::string>& operands, const Output& output) {
  std::vector<SavedReport> saved;
  for (const std::string& operand : operands) {
    const std::string file = file_of(operand);
    if (is_report_of(output, file)) {
      throw InputError(fmt::format(
          "{} would be overwritten by the result. Name another folder with --out.", file));
    }
    saved.push_back({file, parsed(read_small_file(file, kMostBytes), file)});
  }
  return saved;
}

}  // namespace

Usage report_usage() {
  return {.synopsis = "headroom report FILE... [FLAGS]",
          .about =
              "Renders a saved report.json again, or sets several side by side and warns where "
              "their\nconditions differ. A folder stands for the report.json in it.",
          .groups = {{"Flags",
                      {{"merge", "", "Add up runs that ran at the same time, as one load",
                        Flag::Takes::nothing},
                       {"schema", "", "Print the JSON Schema of report.json", Flag::Takes::nothing},
                       out_flag()}}},
          .operands = Flag::Takes::many,
          .examples = {"headroom report saved/report.json",
                       "headroom report before/report.json after/report.json --out compared",
                       "headroom report --merge node1 node2 --out together"}};
}

Exit report(const Flags& flags) {
  const std::vector<std::string>& operands = flags.operands();
  if (flags.has("schema")) {
    flags.refuse({"merge"}, "does not go with --schema");
    if (!operands.empty()) throw InputError("--schema takes no file");
    print(report_schema());
    return Exit::done;
  }
  if (operands.empty()) throw InputError("report needs a file. Usage: " + report_usage().synopsis);
  const bool merges = flags.has("merge");
  if (!merges && operands.size() > reports::kMostSides) {
    throw InputError(fmt::format("at most {} reports go side by side, not {}. --merge takes more.",
                                 reports::kMostSides, operands.size()));
  }
  Output output(flags, "report");
  if (operands.size() == 1) {
    render(file_of(operands.front()), output);
    return Exit::done;
  }
  const std::vector<SavedReport> saved = read_all(operands, output);
  if (merges) {
    merge_into(output.report(), saved);
    output.write("report.json", to_json(output.report()));
    output.render();
  } else {
    output.report().side_by_side = std::make_shared<SideBySide>(reports::side_by_side(saved));
    output.publish();
  }
  return Exit::done;
}

}  // namespace headroom::cli
