#include "loadgen/trace/trace.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen {
namespace {

using trace::Input;

// In order of how sure each is of its format.
constexpr std::array kReaders{
    trace::read_grid_engine_json,
    trace::read_workflow,
    trace::read_pbs,
    trace::read_job_completions,
    trace::read_table_with_header,
    trace::read_swf,
    trace::read_grid_engine,
    trace::read_table_without_header,
};

void refuse_other_files(const Input& input) {
  constexpr std::size_t kTarMagicAt = 257;
  const std::string_view start = input.start().substr(0, 4096);
  if (start.starts_with("\xD0\xCF\x11\xE0"))
    input.fail(1, "this is a spreadsheet; save the sheet as CSV");
  if (start.size() > kTarMagicAt && start.substr(kTarMagicAt).starts_with("ustar") &&
      start[kTarMagicAt - 1] == '\0') {
    input.fail(1, "this is a tar archive; unpack it and give one of its files");
  }
  const auto controls = std::ranges::count_if(start, [](unsigned char letter) {
    return letter < ' ' && letter != '\t' && letter != '\n' && letter != '\r';
  });
  if (static_cast<std::size_t>(controls) * 20 > start.size()) {
    input.fail(
        1, "this is not text. If it is UTF-16 with no byte-order mark, give --encoding UTF-16LE");
  }
  if (input.sample().empty()) input.fail(1, "the file is empty");
}

[[noreturn]] void refuse_unknown_format(Input& input) {
  const auto sample = input.sample();
  // Reading a line that is past the limit gives the better message.
  while (const auto line = input.next()) {
    if (line->number >= sample.back().number) break;
  }
  trace::refuse_incomplete_table(input);
  const auto data = std::ranges::find_if_not(sample, trace::is_comment, &trace::Line::text);
  if (data == sample.end()) input.fail(sample.back().number, "the file has comments but no jobs");
  input.fail(
      data->number,
      fmt::format("{} is not a row of a known job history: SWF (18 numbers), Slurm, PBS, Grid "
                  "Engine, HTCondor, WfCommons or CSV. For a table without a header, name "
                  "its columns with --columns",
                  trace::shown(data->text)));
}

Trace read_any_format(Input& input, const std::vector<std::string>& columns) {
  refuse_other_files(input);
  if (!columns.empty()) return trace::read_table(input, columns);
  for (const auto read : kReaders) {
    if (auto trace = read(input)) return std::move(*trace);
  }
  refuse_unknown_format(input);
}

}  // namespace

Trace read_trace(const std::filesystem::path& file, const std::vector<std::string>& columns) {
  Input input(file);
  trace::refuse_known_format(input, false);
  try {
    return read_any_format(input, columns);
  } catch (const InputError&) {
    trace::refuse_known_format(input, true);
    throw;
  }
}

}  // namespace headroom::loadgen
