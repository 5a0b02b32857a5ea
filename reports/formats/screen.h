#pragma once

#include <string>
#include <vector>

#include "reports/formats/document.h"
#include "reports/reports.h"

namespace headroom::reports {

// Lays text out for a terminal, and leaves out what does not fit on one screen. It makes all text
// printable, so the only escape sequences in its output are its own colours.
class Screen {
 public:
  explicit Screen(TerminalStyle style);

  // Starts a part, after a blank line. Add its most important entries first: where the screen is
  // full, the longest parts lose their last entries and say so.
  void part(const std::string& heading = "");

  // Starts an entry: `label`, then `text` wrapped beside it in at most `most_lines` lines.
  void entry(const Text& label, const Text& text, std::size_t most_lines);
  // Adds such lines to the last entry.
  void more(const Text& label, const Text& text, std::size_t most_lines);

  // Each of these is a part, with an entry for each row. Without rows it is left out.
  void table(const Sheet& sheet);
  void facts(const Facts& facts);

  // `last_line` is never cut, since it holds paths and a command to copy.
  std::string text(const std::string& last_line) &&;

 private:
  using Lines = std::vector<std::string>;
  struct Part {
    Lines heading;
    std::vector<Lines> entries;
    std::size_t left_out = 0;

    std::size_t height() const;
  };

  std::string painted(const std::string& words, Tone tone) const;
  std::string bold(const std::string& words) const;
  void fit();

  TerminalStyle style_;
  std::size_t width_;
  std::vector<Part> parts_;
};

}  // namespace headroom::reports
