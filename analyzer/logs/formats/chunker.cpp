#include "analyzer/logs/formats/chunker.h"

#include <utility>

#include "analyzer/logs/limits.h"
#include "base/scanning.h"
#include "base/utf8.h"

namespace headroom::analyzer::logs {

Chunker::Chunker(TextStream& stream, LogFile& file, const std::stop_token& stop)
    : stream_(stream), file_(file) {
  while (!ended_ && !stop.stop_requested()) {
    while (!ended_ && lines_.size() < kChunkBytes) read_lines(lines_);
    layout_ = detect_layout(lines_);
    if (layout_) break;
    if (!is_utf8(lines_)) file_.damage = kNotUnicode;
    for (std::string_view rest = lines_; !rest.empty(); ++file_.lines) {
      file_.skipped_lines += is_blank(take_line(rest)) ? 0 : 1;
    }
    lines_.clear();
  }
  if (layout_ && file_.damage == kNotUnicode) file_.damage.reset();
  if (!layout_ || !layout_->unwrapping) return;
  unwrapper_.emplace(*layout_->unwrapping).unwrap(std::exchange(lines_, {}), lines_);
  if (ended_) unwrapper_->finish(lines_);
}

std::string Chunker::next() {
  for (std::size_t searched = 0; !ended_; fill()) {
    if (lines_.size() < kChunkBytes) continue;
    if (const std::size_t start = last_start(searched); start > 0) return take_front(start);
    // The rest of so long an entry will be skipped, as lines that belong to none.
    if (lines_.size() >= kMaxEntryBytes) break;
    searched = lines_.size();
  }
  return std::exchange(lines_, {});
}

void Chunker::read_lines(std::string& lines) {
  block_.clear();
  try {
    ended_ = !stream_.append_to(block_);
  } catch (const StreamError& error) {
    file_.damage = error.what();
    ended_ = true;
  }
  // A file that was emptied under its writer starts with a run of zero bytes.
  if (block_.find('\0') != kNowhere) std::erase(block_, '\0');
  line_ends_.convert(block_);
  if (ended_ && !(unfinished_line_.empty() && block_.empty())) block_ += '\n';
  const std::size_t first_end = block_.find('\n');
  unfinished_line_.append(block_, 0, std::min(first_end, kMaxEntryBytes - unfinished_line_.size()));
  if (first_end == kNowhere) return;
  const std::size_t last_end = block_.rfind('\n');
  lines.append(unfinished_line_).append(block_, first_end, last_end - first_end + 1);
  unfinished_line_.assign(block_, last_end + 1);
}

void Chunker::fill() {
  if (!unwrapper_) return read_lines(lines_);
  std::string wrapped;
  read_lines(wrapped);
  unwrapper_->unwrap(wrapped, lines_);
  if (ended_) unwrapper_->finish(lines_);
}

// 0 where no entry starts after the first line.
std::size_t Chunker::last_start(std::size_t not_before) const {
  const std::string_view text = lines_;
  const auto line_before = [&](std::size_t place) {
    const std::size_t start = place < 2 ? 0 : text.rfind('\n', place - 2) + 1;
    return text.substr(start, place - 1 - start);
  };
  if (not_before == text.size()) return 0;
  for (std::string_view line = line_before(text.size());;) {
    const std::size_t start = line.data() - text.data();
    if (start == 0 || start < not_before) return 0;
    const std::string_view previous = line_before(start);
    if (layout_->format->starts_entry(previous, line, layout_->style)) return start;
    line = previous;
  }
}

std::string Chunker::take_front(std::size_t size) {
  std::string rest;
  rest.reserve(kChunkBytes * 3 / 2);
  rest.assign(lines_, size);
  lines_.resize(size);
  return std::exchange(lines_, std::move(rest));
}

}  // namespace headroom::analyzer::logs
