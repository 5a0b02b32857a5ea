#include "loadgen/script/text_file.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <string_view>

#include <fmt/core.h>
#include <iconv.h>
#include <zlib.h>

#include "model/error.h"

namespace headroom::loadgen {

using namespace std::string_view_literals;

class TextFile::Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : path_(path.string()) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) fail("is a folder, not a file");
    file_.reset(gzopen(path_.c_str(), "rbe"));  // reads a file that is not packed as it is
    if (!file_) fail(fmt::format("cannot be read: {}", std::strerror(errno)));
  }

  bool read(std::string& text) {
    std::string block = read_bytes();
    if (block.empty()) {
      if (!undecoded_.empty()) fail("ends in the middle of a UTF-16 character");
      return false;
    }
    if (!started_) read_signature(block);
    started_ = true;
    if (decoder_) block = decoded(block);
    if (block.find('\0') != std::string::npos) {
      fail("holds a zero byte, so it is not text. Save it as UTF-8");
    }
    append_with_plain_line_ends(block, text);
    return true;
  }

 private:
  static constexpr unsigned kBlockBytes = 65'536;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", path_, cause));
  }

  std::string read_bytes() {
    std::string block(kBlockBytes, '\0');
    const int count = gzread(file_.get(), block.data(), kBlockBytes);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail(fmt::format("cannot be read: {}", std::strerror(errno)));
    if (status != Z_OK) fail("the gzip data is damaged or cut short");
    block.resize(count);
    return block;
  }

  void read_signature(std::string& block) {
    if (block.starts_with("PGDMP") || block.starts_with("toc.dat\0"sv)) {
      fail("is a pg_dump archive. Turn it into SQL with: pg_restore -f dump.sql " + path_);
    }
    if (block.starts_with("\xEF\xBB\xBF")) {
      block.erase(0, 3);
    } else if (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")) {
      iconv_t decoder = iconv_open("UTF-8", "UTF-16");
      if (reinterpret_cast<std::intptr_t>(decoder) == -1) fail("is UTF-16. Save it as UTF-8");
      decoder_.reset(decoder);
    }
  }

  std::string decoded(const std::string& block) {
    undecoded_ += block;
    std::string text(2 * undecoded_.size(), '\0');
    char* from = undecoded_.data();
    char* to = text.data();
    std::size_t unread = undecoded_.size();
    std::size_t room = text.size();
    const std::size_t status = iconv(decoder_.get(), &from, &unread, &to, &room);
    if (status == static_cast<std::size_t>(-1) && errno != EINVAL) fail("is not valid UTF-16");
    undecoded_.erase(0, undecoded_.size() - unread);
    text.resize(text.size() - room);
    return text;
  }

  // Where the first line ends in a bare \n, a \r may be data inside a string, and is kept.
  void append_with_plain_line_ends(std::string_view block, std::string& text) {
    if (!returns_end_lines_) {
      const std::size_t end = block.find_first_of("\r\n");
      if (end != std::string_view::npos) returns_end_lines_ = block[end] == '\r';
    }
    if (!returns_end_lines_.value_or(false)) {
      text += block;
      return;
    }
    for (const char letter : block) {
      if (letter != '\n' || !after_return_) text += letter == '\r' ? '\n' : letter;
      after_return_ = letter == '\r';
    }
  }

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, iconv_close};
  std::string undecoded_;  // a character that the last block cut in two
  std::optional<bool> returns_end_lines_;
  bool after_return_ = false;
  bool started_ = false;
};

TextFile::TextFile(const std::filesystem::path& path) : reader_(std::make_unique<Reader>(path)) {}
TextFile::~TextFile() = default;

bool TextFile::read(std::string& text) { return reader_->read(text); }

}  // namespace headroom::loadgen
