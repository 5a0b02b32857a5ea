#include "loadgen/script/text_file.h"

#include <optional>
#include <string_view>

#include <fmt/core.h>

#include "model/error.h"
#include "model/text_stream.h"

namespace headroom::loadgen {

using namespace std::string_view_literals;

class TextFile::Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path.string()) {
    try {
      stream_.emplace(path);
    } catch (const StreamError& error) {
      fail(error.what());
    }
  }

  bool read(std::string& text) {
    std::string block;
    try {
      if (!stream_->append_to(block)) return false;
    } catch (const StreamError& error) {
      fail(error.what());
    }
    if (!started_ && (block.starts_with("PGDMP") || block.starts_with("toc.dat\0"sv))) {
      fail("is a pg_dump archive. Turn it into SQL with: pg_restore -f dump.sql " + path_);
    }
    started_ = true;
    if (block.find('\0') != std::string::npos) {
      fail("holds a zero byte, so it is not text. Save it as UTF-8");
    }
    line_ends_.convert(block);
    text += block;
    return true;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", path_, cause));
  }

  std::string path_;
  std::optional<TextStream> stream_;
  PlainLineEnds line_ends_;
  bool started_ = false;
};

TextFile::TextFile(const std::filesystem::path& path) : reader_(std::make_unique<Reader>(path)) {}
TextFile::~TextFile() = default;

bool TextFile::read(std::string& text) { return reader_->read(text); }

}  // namespace headroom::loadgen
