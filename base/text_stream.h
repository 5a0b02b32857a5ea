#pragma once

#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// The one way in which a user's file becomes text.
namespace headroom {

// The name that iconv has for the encoding of every file without a byte-order mark. It holds for
// the whole process. While it is empty, bytes pass as they are. Throws InputError for an unknown
// name.
void set_input_encoding(const std::string& name);
const std::string& input_encoding();

inline constexpr const char* kNotUnicode =
    "it is not UTF-8. Name its encoding with --encoding, such as CP1252, CP1251 or LATIN1";

// The message gives the cause alone: the caller knows the place.
class StreamError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file or pipe as UTF-8 without a byte-order mark, unpacked from gzip, bzip2, xz, zstd or a zip
// archive of one file. Throws StreamError, but only once it has given out the blocks before the
// damage.
class TextStream {
 public:
  explicit TextStream(const std::filesystem::path& file, std::string encoding = input_encoding());
  // `bytes` must outlive this.
  explicit TextStream(std::istream& bytes);
  ~TextStream();

  // Appends the next block, which may be empty. False once the file has ended.
  bool append_to(std::string& text);
  // The file's first 32 kB or more, by which to choose its reader. Call it first: append_to() then
  // still gives all of the file, and reports any damage.
  std::string_view opening();

 private:
  class Unpacker;
  class Decoder;

  bool read_block(std::string& text);

  std::unique_ptr<Unpacker> bytes_;
  std::string encoding_;
  std::unique_ptr<Decoder> decoder_;
  bool started_ = false;
  std::string opening_;
  std::optional<std::string> damage_;  // that opening() met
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

// By the first bytes of a file: pg_dump's custom or tar format, and a SQLite database.
bool starts_dump_archive(std::string_view bytes);
bool starts_sqlite_store(std::string_view bytes);

// A TextStream with \n for its line ends. Every member throws InputError, which names the file.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path,
                    const std::string& encoding = input_encoding());

  // Appends the next block. False at the end of the file.
  bool read(std::string& text);

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  std::optional<TextStream> stream_;
  PlainLineEnds line_ends_;
  bool started_ = false;
};

// The whole of a TextFile in a format that is always Unicode, such as TOML or JSON. Throws
// InputError.
std::string read_small_file(const std::filesystem::path& path, std::size_t most_bytes);

}  // namespace headroom
