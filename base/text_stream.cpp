#include "base/text_stream.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <iconv.h>

#include "base/error.h"
#include "base/units.h"

namespace headroom {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{64} * 1024;

std::string& encoding_name() {
  static std::string name;
  return name;
}

}  // namespace

class TextStream::Unpacker {
 public:
  explicit Unpacker(const std::filesystem::path& file) {
    std::error_code ignored;
    if (is_directory(file, ignored)) throw StreamError("it is a folder, not a file");
    if (file_.open(file, std::ios::in | std::ios::binary) == nullptr)
      throw StreamError(fmt::format("cannot open it: {}", std::strerror(errno)));
  }
  explicit Unpacker(std::istream& bytes) : source_(bytes.rdbuf()) {}

  // Empty at the end. It lasts until the next call.
  std::string_view next() {
    if (!archive_) open();
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    while (has_file_ && size == 0) {
      if (succeeds(archive_read_data_block(archive_.get(), &block, &size, &offset))) continue;
      has_file_ = false;
      if (next_file()) {
        throw StreamError(
            "this is a spreadsheet, or a zip archive of several files. Save the sheet as CSV, or "
            "unpack the archive");
      }
    }
    return {static_cast<const char*>(block), size};
  }

 private:
  static la_ssize_t read(archive* reader, void* self, const void** block) try {
    Unpacker& it = *static_cast<Unpacker*>(self);
    *block = it.block_.data();
    return it.source_->sgetn(it.block_.data(), kBlockBytes);
  } catch (const std::ios::failure& error) {
    archive_set_error(reader, EIO, "%s", error.what());
    return -1;
  }

  void open() {
    archive_.reset(archive_read_new());
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
          archive_read_support_filter_xz, archive_read_support_filter_zstd,
          archive_read_support_format_zip_streamable, archive_read_support_format_raw,
          archive_read_support_format_empty}) {
      support(archive_.get());
    }
    has_file_ =
        succeeds(archive_read_open(archive_.get(), this, nullptr, read, nullptr)) && next_file();
  }

  // Passes over folders, and what macOS adds to an archive.
  bool next_file() {
    for (archive_entry* entry = nullptr;
         succeeds(archive_read_next_header(archive_.get(), &entry));) {
      const char* name = archive_entry_pathname(entry);
      const bool is_added = name != nullptr && std::string_view(name).starts_with("__MACOSX/");
      if (archive_entry_filetype(entry) != AE_IFDIR && !is_added) return true;
    }
    return false;
  }

  // False at an end.
  bool succeeds(int status) {
    if (status >= ARCHIVE_WARN) return status != ARCHIVE_EOF;
    has_file_ = false;
    const char* cause = archive_error_string(archive_.get());
    throw StreamError(fmt::format("it is cut off or damaged ({})", cause ? cause : "no more data"));
  }

  std::filebuf file_;
  std::streambuf* source_ = &file_;
  std::string block_ = std::string(kBlockBytes, '\0');
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{nullptr, archive_read_free};
  bool has_file_ = false;
};

class TextStream::Decoder {
 public:
  explicit Decoder(std::string from)
      : from_(std::move(from)), converter_(::iconv_open("UTF-8", from_.c_str())) {}
  ~Decoder() { ::iconv_close(converter_); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // A character may be split between blocks.
  void append(std::string_view block, std::string& text) {
    left_ += block;
    std::string converted(4 * left_.size(), '\0');
    char* from = left_.data();
    char* to = converted.data();
    std::size_t from_size = left_.size();
    std::size_t to_size = converted.size();
    ::iconv(converter_, &from, &from_size, &to, &to_size);
    text.append(converted.data(), to);
    left_.erase(0, left_.size() - from_size);
    if (left_.size() > (block.empty() ? 0U : 3U))
      throw StreamError(fmt::format("the {} text is cut off or damaged", from_));
  }

 private:
  std::string from_;
  iconv_t converter_;
  std::string left_;
};

void set_input_encoding(const std::string& name) {
  iconv_t converter = ::iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw InputError(
        fmt::format("--encoding: '{}' is not known. `iconv -l` lists the names.", name));
  ::iconv_close(converter);
  encoding_name() = name;
}

const std::string& input_encoding() { return encoding_name(); }

TextStream::TextStream(const std::filesystem::path& file, std::string encoding)
    : bytes_(std::make_unique<Unpacker>(file)), encoding_(std::move(encoding)) {}
TextStream::TextStream(std::istream& bytes)
    : bytes_(std::make_unique<Unpacker>(bytes)), encoding_(input_encoding()) {}
TextStream::~TextStream() = default;

std::string_view TextStream::opening() {
  try {
    while (opening_.size() < kBlockBytes / 2 && read_block(opening_)) continue;
  } catch (const StreamError& error) {
    damage_ = error.what();
  }
  return opening_;
}

bool TextStream::append_to(std::string& text) {
  if (!opening_.empty()) {
    text += std::exchange(opening_, {});
    return true;
  }
  if (damage_) throw StreamError(*damage_);
  return read_block(text);
}

bool TextStream::read_block(std::string& text) {
  std::string_view block = bytes_->next();
  const bool more = !block.empty();
  if (!std::exchange(started_, true)) {
    if (block.starts_with("\xEF\xBB\xBF")) {
      block.remove_prefix(3);
    } else if (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")) {
      decoder_ = std::make_unique<Decoder>("UTF-16");
    } else if (!encoding_.empty()) {
      decoder_ = std::make_unique<Decoder>(encoding_);
    }
  }
  if (decoder_) {
    decoder_->append(block, text);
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

bool starts_dump_archive(std::string_view bytes) {
  return bytes.starts_with("PGDMP") || bytes.starts_with(std::string_view("toc.dat\0", 8));
}

bool starts_sqlite_store(std::string_view bytes) {
  return bytes.starts_with(std::string_view("SQLite format 3\0", 16));
}

TextFile::TextFile(const std::filesystem::path& path, const std::string& encoding)
    : path_(path.string()) {
  try {
    stream_.emplace(path, encoding);
  } catch (const StreamError& error) {
    fail(error.what());
  }
}

bool TextFile::read(std::string& text) {
  std::string block;
  try {
    if (!stream_->append_to(block)) return false;
  } catch (const StreamError& error) {
    fail(error.what());
  }
  if (!std::exchange(started_, true)) {
    constexpr std::size_t kTarMagicAt = 257;
    if (starts_dump_archive(block))
      fail(
          "is a pg_dump archive. Give it to --setup as a file, or print its SQL with pg_restore -f "
          "-");
    if (starts_sqlite_store(block))
      fail(
          "is a SQLite database. Give it, unpacked, as the first --setup, or print its SQL with "
          "sqlite3 FILE .dump");
    if (block.find("ustar", kTarMagicAt) == kTarMagicAt && block[kTarMagicAt - 1] == '\0')
      fail("is a tar archive. Unpack it");
  }
  if (block.find('\0') != std::string::npos)
    fail("holds a zero byte, so it is not text. Save it as UTF-8, or name its --encoding");
  line_ends_.convert(block);
  text += block;
  return true;
}

void TextFile::fail(const std::string& cause) const { throw InputError(path_ + ": " + cause); }

std::string read_small_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::string text;
  for (TextFile file(path, ""); file.read(text);) {
    if (text.size() <= most_bytes) continue;
    throw InputError(fmt::format("{}: the file is larger than {}", path.string(),
                                 format_bytes(static_cast<double>(most_bytes))));
  }
  return text;
}

}  // namespace headroom
