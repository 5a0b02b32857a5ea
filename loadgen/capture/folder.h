#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "model/capture/capture.h"

// A capture's files. They are a stored format: see kFormat.
namespace headroom::capture {

constexpr const char* kLoadFile = "capture.toml";

// By their paths within the folder.
std::map<std::string, std::string> files_of(const Capture& capture);

// Throws InputError, which names the file and, where it can, the line.
Capture read_capture(const std::filesystem::path& folder);

}  // namespace headroom::capture
