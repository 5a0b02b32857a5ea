#include "model/text_stream.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>
#include <utility>

#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filter/zstd.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <fmt/core.h>
#include <iconv.h>

namespace headroom {
namespace {

namespace io = boost::iostreams;
using namespace std::string_view_literals;

constexpr std::streamsize kBlockBytes = 64 * 1024;
constexpr std::streamsize kUnpackedBytes = 512;  // at a time, which is all that damage can cost

// Boost's zstd filter takes a cut-off file for a whole one. So a frame of our own follows the
// file: its content comes out as the last bytes only if the file's last frame was complete.
constexpr auto kEndMark = "\0\1end\1\0\xFF"sv;
constexpr auto kEndFrameHeader = "\x28\xB5\x2F\xFD\x20\x08\x41\0\0"sv;  // one raw block of 8 bytes

// A file between two strings. `before` gives back the bytes that told its compression.
struct FileSource {
  using char_type = char;
  using category = io::source_tag;

  std::streamsize read(char* into, std::streamsize most) {
    if (!before.empty()) return take(before, into, most);
    if (const std::streamsize size = file->sgetn(into, most); size > 0) return size;
    return after.empty() ? -1 : take(after, into, most);
  }

  static std::streamsize take(std::string& from, char* into, std::streamsize most) {
    const std::size_t size = from.copy(into, most);
    from.erase(0, size);
    return static_cast<std::streamsize>(size);
  }

  std::string before;
  std::streambuf* file;
  std::string after;
};

std::string read_block(std::streambuf& from, std::streamsize most) {
  std::string block(most, '\0');
  block.resize(from.sgetn(block.data(), most));
  return block;
}

}  // namespace

class TextStream::Bytes {
 public:
  explicit Bytes(const std::filesystem::path& file) {
    std::error_code ignored;
    if (is_directory(file, ignored)) throw StreamError("it is a folder, not a file");
    if (file_.open(file, std::ios::in | std::ios::binary) == nullptr) {
      throw StreamError(fmt::format("cannot open it: {}", std::strerror(errno)));
    }
  }

  explicit Bytes(std::istream& bytes) : source_(bytes.rdbuf()) {}

  // Empty at the end.
  std::string next() {
    try {
      if (!std::exchange(started_, true)) {
        if (std::string block = start(); compression_.empty()) return block;
      }
      if (compression_.empty()) return read_block(*source_, kBlockBytes);
      return compression_ == "zstd" ? next_before_end_mark() : next_unpacked();
    } catch (const std::ios::failure& error) {
      if (compression_.empty()) throw StreamError(fmt::format("cannot read it: {}", error.what()));
      throw StreamError(fmt::format("the {} data is cut off or damaged", compression_));
    }
  }

 private:
  // Returns the first block as it is in the file.
  std::string start() {
    FileSource source{.before = read_block(*source_, kBlockBytes), .file = source_};
    const std::string_view magic = source.before;
    if (magic.starts_with("\x1F\x8B")) {
      compression_ = "gzip";
      chain_.push(io::gzip_decompressor(), kUnpackedBytes);
    } else if (magic.starts_with("BZh")) {
      compression_ = "bzip2";
      chain_.push(io::bzip2_decompressor(), kUnpackedBytes);
    } else if (magic.starts_with("\3757zXZ")) {
      compression_ = "xz";
      chain_.push(io::lzma_decompressor(), kUnpackedBytes);
    } else if (magic.starts_with("\x28\xB5\x2F\xFD") || magic.starts_with("\x50\x2A\x4D\x18")) {
      compression_ = "zstd";  // the second is how pzstd starts
      chain_.push(io::zstd_decompressor(), kUnpackedBytes);
      source.after.append(kEndFrameHeader).append(kEndMark);
    }
    if (!compression_.empty()) chain_.push(source);
    return std::move(source.before);
  }

  std::string next_unpacked() {
    std::string block;
    try {
      while (!is_damaged_ && std::ssize(block) < kBlockBytes && chain_.sgetc() != EOF) {
        block += read_block(chain_, std::max<std::streamsize>(chain_.in_avail(), 1));
      }
    } catch (const std::ios::failure&) {
      is_damaged_ = true;
    }
    if (is_damaged_ && block.empty()) throw std::ios::failure("damaged");
    return block;
  }

  std::string next_before_end_mark() {
    std::string block = held_ + next_unpacked();
    if (block == kEndMark) {
      held_ = block;
      return {};
    }
    if (block.size() <= kEndMark.size()) throw std::ios::failure("no end mark");
    held_ = block.substr(block.size() - kEndMark.size());
    block.resize(block.size() - kEndMark.size());
    return block;
  }

  std::filebuf file_;
  std::streambuf* source_ = &file_;
  io::filtering_istreambuf chain_;
  std::string_view compression_;
  std::string held_;
  bool started_ = false;
  bool is_damaged_ = false;
};

// Converts block by block, from text that starts with a byte-order mark.
class TextStream::Utf16 {
 public:
  Utf16() : converter_(::iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw StreamError("this system cannot convert UTF-16; save the file as UTF-8");
    }
  }
  ~Utf16() { ::iconv_close(converter_); }
  Utf16(const Utf16&) = delete;
  Utf16& operator=(const Utf16&) = delete;

  void append(const std::string& block, std::string& text) {
    left_ += block;
    std::string converted(2 * left_.size(), '\0');
    char* from = left_.data();
    char* to = converted.data();
    std::size_t from_size = left_.size();
    std::size_t to_size = converted.size();
    ::iconv(converter_, &from, &from_size, &to, &to_size);
    text.append(converted.data(), to);
    left_.erase(0, left_.size() - from_size);
    const std::size_t split_character = block.empty() ? 0 : 3;
    if (left_.size() > split_character) throw StreamError("the UTF-16 text is cut off or damaged");
  }

 private:
  iconv_t converter_;
  std::string left_;
};

TextStream::TextStream(const std::filesystem::path& file) : bytes_(std::make_unique<Bytes>(file)) {}

TextStream::TextStream(std::istream& bytes) : bytes_(std::make_unique<Bytes>(bytes)) {}

TextStream::~TextStream() = default;

bool TextStream::append_to(std::string& text) {
  std::string block = bytes_->next();
  const bool more = !block.empty();
  if (!started_) {
    started_ = true;
    if (block.starts_with("\xEF\xBB\xBF")) {
      block.erase(0, 3);
    } else if (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")) {
      utf16_ = std::make_unique<Utf16>();
    }
  }
  if (utf16_) {
    utf16_->append(block, text);
  } else {
    text += block;
  }
  return more;
}

void PlainLineEnds::convert(std::string& block) {
  if (!returns_end_lines_) {
    const std::size_t end = block.find_first_of("\r\n");
    if (end != std::string::npos) returns_end_lines_ = block[end] == '\r';
  }
  if (!returns_end_lines_.value_or(false)) return;
  std::size_t kept = 0;
  for (const char letter : block) {
    if (letter != '\n' || !after_return_) block[kept++] = letter == '\r' ? '\n' : letter;
    after_return_ = letter == '\r';
  }
  block.resize(kept);
}

}  // namespace headroom
