#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace headroom::loadgen {

// Reads a text file in blocks, as it would be had it been saved plainly: unpacked, in
// UTF-8 if its byte-order mark says UTF-16, without that mark, and with \n for its line ends.
// Every member throws InputError.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path);
  ~TextFile();

  // Appends the next block. False at the end of the file.
  bool read(std::string& text);

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace headroom::loadgen
