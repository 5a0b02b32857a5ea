#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loadgen/trace/input.h"
#include "loadgen/trace/trace.h"

// One reader for each format. It looks at the input's sample and, if the format is another,
// returns nothing and leaves the input unread.
namespace headroom::loadgen::trace {

std::optional<Trace> read_grid_engine_json(Input& input);
std::optional<Trace> read_workflow(Input& input);
std::optional<Trace> read_pbs(Input& input);
std::optional<Trace> read_job_completions(Input& input);
std::optional<Trace> read_table_with_header(Input& input);
std::optional<Trace> read_grid_engine(Input& input);
std::optional<Trace> read_swf(Input& input);
std::optional<Trace> read_table_without_header(Input& input);

Trace read_table(Input& input, const std::vector<std::string>& columns);

// Throws InputError, with a way to export a readable history, if the file is of a format that we
// know and do not read. Until the readers have failed, it names only those that one would misread.
void refuse_known_format(const Input& input, bool readers_failed);

}  // namespace headroom::loadgen::trace
