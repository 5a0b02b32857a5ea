#pragma once

#include <string>

#include "base/text_stream.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

// The start of a file, by which its reader is chosen. A pipe cannot be read again.
struct Opening {
  std::string text;
  bool is_all = false;

  // Damage ends the file early, and is noted in `file`.
  Opening(TextStream& stream, LogFile& file) {
    constexpr std::size_t kEnough = 32 * 1024;
    try {
      while (!is_all && text.size() < kEnough) is_all = !stream.append_to(text);
    } catch (const StreamError& error) {
      file.damage = error.what();
      is_all = true;
    }
  }
};

}  // namespace headroom::analyzer::logs
