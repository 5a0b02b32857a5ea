#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "analyzer/logs/formats/layout.h"
#include "base/text_stream.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

// Cuts a log between entries, so that threads can parse the chunks apart. Whatever the file holds,
// it keeps only a few times kMaxEntryBytes. Damage ends the log early, and is noted in `file`.
class Chunker {
 public:
  // Reads on until it knows the layout, and counts the lines before that as skipped.
  Chunker(TextStream& stream, LogFile& file, const std::stop_token& stop);

  // Empty where nothing was recognised.
  const std::optional<Layout>& layout() const { return layout_; }

  // Empty at the end.
  std::string next();

 private:
  void read_lines(std::string& lines);
  void fill();
  std::size_t last_start(std::size_t not_before) const;
  std::string take_front(std::size_t size);

  TextStream& stream_;
  LogFile& file_;
  PlainLineEnds line_ends_;
  std::optional<Layout> layout_;
  std::optional<Unwrapper> unwrapper_;
  std::string block_;
  std::string unfinished_line_;
  std::string lines_;  // whole ones, unwrapped
  bool ended_ = false;
};

}  // namespace headroom::analyzer::logs
