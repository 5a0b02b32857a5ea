#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/report.h"

// What the long forms say, apart from how it looks. report.md and report.html render the same
// Document, so they cannot disagree. Every string in it is plain text, never markup.
namespace headroom::reports {

enum class Tone { plain, good, warning, bad, muted };

struct Text {
  Text(std::string plain = {}, Tone its_tone = Tone::plain)
      : words(std::move(plain)), tone(its_tone) {}
  Text(const char* plain) : words(plain) {}

  std::string words;
  Tone tone = Tone::plain;
};

struct Bullets {
  std::string title;
  std::vector<std::string> items;
};

struct Fact {
  std::string label;
  Text value;
};
using Facts = std::vector<Fact>;

// A table of text. (A Table is one of the store's.)
struct Sheet {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Text>> rows;

  // Such a column is set flush right.
  bool holds_figures(std::size_t column) const;
};

struct Code {
  std::string title;
  std::string text;
  std::string language;
};

using Formatter = std::string (*)(double);

// A bar before and a bar after for each row, all to one scale.
struct Bars {
  struct Row {
    std::string label;
    double before = 0;
    double after = 0;
  };
  std::string title;
  Formatter format = nullptr;
  std::vector<Row> rows;
  std::optional<double> full_scale;  // empty: the largest value
  std::string before_name = "before";
  std::string after_name = "after";
};

// One bar for each row, in the order given: where the time went, how full each index is.
struct Ranking {
  struct Row {
    std::string label;
    double value = 0;
    Text remark;  // after the value; its tone is the bar's
  };
  std::string title;
  Formatter format = nullptr;
  std::vector<Row> rows;
  std::optional<double> full_scale;  // empty: the largest value
};

struct Axis {
  std::string label;
  Formatter format = nullptr;
  bool logarithmic = false;
};

struct Plot {
  enum class Kind { lines, dots, columns };  // dots are joined too; columns are evenly spaced
  struct Series {
    std::string name;
    std::vector<Curve::Point> points;  // by ascending x; a y that is not finite is a gap
    bool is_projected = false;         // fitted or extrapolated: a dashed line without dots
  };
  // A stretch of the x axis to shade.
  struct Span {
    std::string label;
    double from = 0;
    double to = 0;
    bool is_fault = false;
  };
  // A labelled line across the chart: an objective on the y axis, a limit on the x axis.
  struct Mark {
    std::string label;
    double value = 0;
    bool on_x = false;
  };
  std::string title;
  Kind kind = Kind::lines;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Span> spans;
  std::vector<Mark> marks;
};
// Shown side by side. Markdown leaves them out, so no fact may be told by a plot alone.
using Plots = std::vector<Plot>;

using Block = std::variant<Text, Bullets, Facts, Sheet, Code, Bars, Plots, Ranking>;

class Blocks {
 public:
  // A block with nothing in it is dropped, so callers need not ask first.
  void add(Block block);
  const std::vector<Block>& all() const { return blocks_; }

 private:
  std::vector<Block> blocks_;
};

// One finding or one statement.
struct Card {
  std::string title;
  std::vector<Text> badges;
  Blocks blocks;
  bool folded = false;               // shows only its title until it is opened
  const Finding* finding = nullptr;  // the one that it tells of, for links to it
};

struct Section {
  std::string title;
  Blocks blocks;
  std::vector<Card> cards;
};

struct Verdict {
  Text headline;
  std::vector<Text> remarks;  // what the reader must know before trusting the figures
  std::vector<Text> details;  // the rest of the first paragraph
};

// One of the few things on the first screen that matter most.
struct Highlight {
  std::string title;
  Text figure;         // "-98%"
  std::string detail;  // what the figure measures
  std::vector<Text> badges;
  const Finding* finding = nullptr;
};

// It points into the report that it was made from.
struct Document {
  std::string title;
  std::string subtitle;
  Verdict verdict;
  Facts key_figures;
  std::vector<Section> sections;  // none is empty
  std::vector<Highlight> highlights;
  Text headroom;  // how much room is left, or how to find out
};

Document document_of(const Report& report);

}  // namespace headroom::reports
