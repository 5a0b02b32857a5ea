#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace headroom {

// The message gives the cause alone: the caller knows the place.
class StreamError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file or pipe as UTF-8 without a byte-order mark, unpacked from gzip, bzip2, xz or zstd. Throws
// StreamError, but only once it has given out the text before the damage.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& file);
  // `bytes` must outlive this.
  explicit TextStream(std::istream& bytes);
  ~TextStream();

  // Appends the next block, which may be empty. False once the file has ended.
  bool append_to(std::string& text);

 private:
  class Bytes;
  class Utf16;
  std::unique_ptr<Bytes> bytes_;
  std::unique_ptr<Utf16> utf16_;
  bool started_ = false;
};

// Turns the line ends of a file's successive blocks into \n. Where its first line ends in a bare
// \n, a \r may be data inside a string, and is kept.
class PlainLineEnds {
 public:
  void convert(std::string& block);

 private:
  std::optional<bool> returns_end_lines_;
  bool after_return_ = false;
};

}  // namespace headroom
