#pragma once

#include <filesystem>

#include "analyzer/logs/reader.h"
#include "base/text_stream.h"

// Tells the files of SQL Server and its scheduler from other logs, by their content.
namespace headroom::analyzer::logs {

// Reads such a file into `options.traces`. One that cannot be read, as a binary trace cannot, gets
// the way out as its damage. Returns false for any other, and leaves it as it was. Throws
// InputError.
bool read_if_from_sqlserver(TextStream& stream, LogFile& file, const ReadOptions& options);

// Of those in a folder, whatever else it holds. `traced` is empty where none could be read.
Digest digest_traces_in(const std::filesystem::path& folder);

}  // namespace headroom::analyzer::logs
