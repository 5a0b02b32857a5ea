#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>

namespace headroom::loadgen::trace {

// The message gives the cause alone: the caller knows the place.
class StreamError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file or pipe as UTF-8, decompressed and without a byte-order mark. Throws StreamError.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& file);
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

}  // namespace headroom::loadgen::trace
