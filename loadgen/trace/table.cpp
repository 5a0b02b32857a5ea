// Tables with named columns: sacct's output and CSV. This file puts lines together into rows.

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/limits.h"
#include "loadgen/trace/table_row.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

bool is_total(const Fields& fields) {
  const auto label = std::ranges::find_if_not(fields, &std::string_view::empty);
  if (label == fields.end()) return true;
  const std::string word = lower_case(label->substr(0, 20));
  return word == "total" || word == "totals" || word == "sum" || word == "grand total";
}

// A row of units or a ruler may stand between the header and the data.
Layout past_subheading(const Input& input, Layout layout) {
  const auto lines = first_lines(input);
  const auto next = std::ranges::lower_bound(lines, layout.first_line, {}, &Line::number);
  if (layout.header.empty() || next == lines.end() || has_digit(next->text)) return layout;
  Fields units;
  layout.split(next->text, units);
  layout.columns.read_units(units);
  layout.first_line = next->number + 1;
  return layout;
}

class TableReader {
 public:
  TableReader(Input& input, Layout layout)
      : input_(input),
        layout_(past_subheading(input, std::move(layout))),
        width_(layout_.columns.size()),
        unescaped_(layout_.separator == '|' ||
                   (layout_.columns.scheme() == Scheme::sacct && layout_.separator != ',')),
        rows_(input, layout_),
        history_(input) {}

  Trace read() {
    while (const auto line = input_.next()) {
      if (line->number < layout_.first_line || is_furniture(line->text)) continue;
      const bool is_whole = layout_.split(line->text, fields_);
      if (!is_whole && !layout_.widths.empty() && !rows_.lines_up(fields_)) {
        if (is_total(fields_)) continue;
        history_.add_unreadable(line->number, {"values out of line with the header", line->text});
      } else if (!is_whole && layout_.widths.empty() && layout_.separator != '|') {
        read_quoted_lines(*line);
      } else if (unescaped_ && fields_.size() < width_) {
        hold(*line);
      } else {
        release();
        add(*line, fields_);
      }
    }
    release();
    for (const std::string& note : layout_.notes) history_.note(note);
    for (const std::string& note : rows_.notes()) history_.note(note);
    return std::move(history_).finish(rows_.format());
  }

 private:
  // Files that were joined repeat their header.
  bool is_furniture(std::string_view line) const {
    const bool is_comment =
        line.starts_with('#') && line.find(layout_.separator) == std::string::npos;
    return line == layout_.header || line.starts_with("# ") || is_comment ||
           line.find_first_not_of("-+|: ") == std::string_view::npos;
  }

  // In CSV, a field in quotes may hold line ends.
  void read_quoted_lines(const Line& first) {
    release();
    std::string row(first.text);
    for (std::size_t lines = 1; lines < kMaxLinesInRow && row.size() <= kMaxLineBytes; ++lines) {
      const auto line = input_.next();
      if (!line) break;
      row.append("\n").append(line->text);
      if (line->text.find('"') == std::string_view::npos || !layout_.split(row, fields_)) continue;
      if (fields_.size() > width_ + 1) break;
      return add({first.number, row}, fields_);
    }
    input_.fail(first.number, "a quote opens on this line and is not closed");
  }

  // sacct prints a line end in a name as it is, so short lines may add up to a row.
  void hold(const Line& line) {
    if (held_fields_ + fields_.size() - 1 > width_ || held_.size() > kMaxLineBytes) release();
    if (held_.empty()) {
      held_line_ = line.number;
      held_fields_ = 1;
    } else {
      held_ += '\n';
    }
    held_ += line.text;
    held_fields_ += fields_.size() - 1;
    if (held_fields_ == width_) release();
  }

  void release() {
    if (held_.empty()) return;
    Fields fields;
    layout_.split(held_, fields);
    if (!continues_last_column(fields)) add({held_line_, held_}, fields);
    held_.clear();
    held_fields_ = 0;
  }

  bool continues_last_column(const Fields& fields) const {
    const auto& free_text = layout_.columns.free_text();
    return !free_text.empty() && free_text.back() == width_ - 1 && fields.size() * 2 <= width_ &&
           !parse_job_id(fields.front());
  }

  // Shares `surplus` fields among the free-text columns from the `nth` on, until the rest line up.
  // `kept` has a field for each column before that.
  bool share_surplus(const Fields& fields, std::size_t nth, std::size_t surplus, Fields& kept,
                     int& tries_left) const {
    const auto& free_text = layout_.columns.free_text();
    const std::size_t end = nth < free_text.size() ? free_text[nth] + 1 : width_;
    const std::size_t taken = fields.size() - width_ - surplus;
    while (kept.size() < end) kept.push_back(fields[kept.size() + taken]);
    if (nth == free_text.size()) return surplus == 0 && rows_.lines_up(kept);
    for (std::size_t here = nth + 1 == free_text.size() ? surplus : 0;
         here <= surplus && tries_left-- > 0; ++here) {
      kept.resize(end);
      if (share_surplus(fields, nth + 1, surplus - here, kept, tries_left)) return true;
    }
    return false;
  }

  // Takes the surplus separators to be text in the free-text columns.
  bool remove_surplus(Fields& fields) const {
    const auto surplus = static_cast<std::ptrdiff_t>(fields.size() - width_);
    Fields kept;
    if (int tries = 1000; unescaped_ && share_surplus(fields, 0, surplus, kept, tries)) {
      fields = std::move(kept);
      return true;
    }
    return std::all_of(fields.end() - surplus, fields.end(), std::mem_fn(&std::string_view::empty));
  }

  // Some programs leave out the empty fields at a row's end. One that is read must not be the
  // last, since the file may have been cut off within it.
  bool has_needed_fields(const Fields& fields) const {
    return fields.size() > layout_.columns.last_position_read() + 1;
  }

  void add(const Line& line, Fields& fields) {
    if (is_total(fields) && (fields.size() != width_ || !rows_.lines_up(fields))) return;
    if (fields.size() < width_ && !has_needed_fields(fields)) {
      history_.add_unreadable(line.number, {"fewer fields than columns", line.text});
    } else if (fields.size() > width_ && !remove_surplus(fields)) {
      history_.add_unreadable(line.number, {"more fields than columns", line.text});
    } else if (const auto row = rows_.read(fields)) {
      history_.add(line.number, *row);
    } else {
      history_.add_step(line.number);
    }
  }

  Input& input_;
  Layout layout_;
  std::size_t width_;
  bool unescaped_;  // whether text may hold bare separators and line ends
  RowReader rows_;
  History history_;
  Fields fields_;
  std::string held_;
  std::size_t held_fields_ = 0;
  std::uint64_t held_line_ = 0;
};

std::optional<Trace> read_if_found(Input& input, std::optional<Layout> layout) {
  if (!layout) return std::nullopt;
  return TableReader(input, std::move(*layout)).read();
}

}  // namespace

std::optional<Trace> read_table_with_header(Input& input) {
  return read_if_found(input, layout_from_header(input));
}

std::optional<Trace> read_table_without_header(Input& input) {
  return read_if_found(input, layout_from_values(input));
}

Trace read_table(Input& input, const std::vector<std::string>& columns) {
  return TableReader(input, layout_from_names(input, columns)).read();
}

}  // namespace headroom::loadgen::trace
