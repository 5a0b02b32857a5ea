#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_stream.h"

namespace headroom::loadgen::trace {

struct Line {
  std::uint64_t number = 0;
  std::string_view text;  // without its line end
};

// A job history as lines, which may end in LF, CRLF or CR. Lines that hold nothing (blank, bare
// separators, a code fence) are passed over. Throws InputError.
class Input {
 public:
  explicit Input(const std::filesystem::path& file);

  const std::string& name() const { return name_; }

  // The file's start, as text and as whole lines. Looking at it consumes nothing.
  std::string_view start() const { return start_; }
  std::span<const Line> sample() const { return sample_; }

  // Valid until the next call.
  std::optional<Line> next();
  // In place of `next`. Nothing if the text is longer than `most`.
  std::optional<std::string> whole_text(std::size_t most);

  [[noreturn]] void fail(std::uint64_t line, std::string_view message) const;

 private:
  bool fill();
  std::uint64_t last_line_read() const;

  std::string name_;
  std::optional<TextStream> stream_;
  std::string start_;
  std::vector<Line> sample_;
  std::string buffer_;
  std::size_t position_ = 0;  // in the buffer
  std::uint64_t line_ = 0;    // the last one consumed
  std::uint64_t bytes_ = 0;
  bool ended_ = false;
};

// Starts with '#' or ';'.
bool is_comment(std::string_view line);

}  // namespace headroom::loadgen::trace
