#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/csv_export.h"
#include "analyzer/logs/formats/wrappers.h"

namespace headroom::analyzer::logs {

// Gives back a log as the server would have written it to a file. A relay splits messages and
// mixes those of different processes, so each is held for a while in case more of it comes.
class Unwrapper {
 public:
  enum class Kind { text, json, csv };

  explicit Unwrapper(Kind kind) : kind_(kind) {}

  // Takes whole lines, and appends whole lines to `plain`.
  void unwrap(std::string_view lines, std::string& plain);
  void finish(std::string& plain);

  // Of the last line that had one.
  std::string_view wrapper() const { return wrapper_; }

 private:
  void add(Piece piece, std::string& plain);
  bool join(const Piece& piece);
  void release(std::string& plain);

  Kind kind_;
  std::optional<CsvExport> table_;  // once its header has come
  std::string_view wrapper_;
  std::deque<Piece> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace headroom::analyzer::logs
