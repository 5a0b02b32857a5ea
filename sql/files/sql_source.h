#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_stream.h"
#include "sql/files/dump_archive.h"
#include "sql/files/place.h"
#include "sql/lexer.h"

namespace headroom {

// A position in one open SQL file. It holds little more of the file than the current token, and
// always whole lines. A view that it returns lasts until the next peek.
class SqlSource {
 public:
  // With `pg_restore`, the file is an archive for that program.
  explicit SqlSource(const std::filesystem::path& path,
                     const std::filesystem::path& pg_restore = {});
  SqlSource(std::string name, std::string text, int line)
      : path_(std::move(name)), buffer_(std::move(text)), end_(buffer_.size()), line_(line) {}

  const std::string& path() const { return path_; }
  bool is_archive() const { return archive_.has_value(); }
  Place place() const { return {path_, line_}; }

  Token peek_token(Dialect dialect, bool backslash_escapes);
  // The rest of the line with its \n, if it has one. Empty at the end of the file.
  std::string_view peek_line();
  // What is in memory from here on: at least the rest of the line that was peeked at.
  std::string_view ahead() const { return std::string_view(buffer_).substr(at_, end_ - at_); }
  void advance(std::size_t bytes);
  // Makes `text` the next thing to be read.
  void put_back(std::string_view text);

  // Whether it is the comment that starts a dump. A file in which that is not followed by the
  // dump's last comment is refused at its end.
  bool note_comment(std::string_view comment);

 private:
  bool read_more();
  bool read_block();
  void refuse_open_dump() const;

  std::string path_;
  std::optional<TextFile> file_;  // both are empty where the text was given
  std::optional<DumpArchive> archive_;
  std::string_view awaited_;  // the last comment of the dump that is being read
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;  // of the last whole line in the buffer
  int line_ = 1;
};

}  // namespace headroom
