#include "loadgen/trace/job_id.h"

#include "base/table_text.h"
#include "base/text.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

// "5", "1-9" or "1-9:2".
std::optional<TaskRange> parse_range(std::string_view text) {
  constexpr std::int64_t kLargestIndex = 0xFFFF'FFFF;
  const std::size_t colon = text.find(':');
  const auto step = colon == std::string_view::npos ? 1 : parse_digits(text.substr(colon + 1));
  text = text.substr(0, colon);
  const std::size_t dash = text.find('-');
  const auto first = parse_digits(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_digits(text.substr(dash + 1));
  if (!first || !last || !step || *step == 0 || *last < *first || *last > kLargestIndex) {
    return std::nullopt;
  }
  return TaskRange{*first, *last, *step};
}

void read_ranges(std::string_view list, JobId& id) {
  id.cut_off = !list.ends_with(']');
  for (const std::string_view part : split(list.substr(0, list.find_first_of("%]")), ',')) {
    if (const auto range = parse_range(part)) {
      id.tasks.push_back(*range);
    } else {
      id.cut_off = true;
    }
  }
}

// sacct ends what it shortens with a plus, and has one in the steps of a heterogeneous job.
bool names_step(std::string_view suffix) {
  const std::string word = lower_case(suffix);
  return word.find_first_not_of("0123456789+") == std::string::npos || word.ends_with('+') ||
         word == "batch" || word == "extern" || word == "interactive";
}

}  // namespace

std::optional<JobId> parse_job_id(std::string_view text) {
  JobId id{.job = text.substr(0, text.find_first_not_of("0123456789"))};
  if (id.job.empty()) return std::nullopt;
  text.remove_prefix(id.job.size());
  if (text.starts_with("_[")) {
    read_ranges(text.substr(2), id);
    return id;
  }
  if (const std::size_t dot = text.find('.'); dot != std::string_view::npos) {
    (names_step(text.substr(dot + 1)) ? id.step : id.server) = text.substr(dot + 1);
    text = text.substr(0, dot);
  }
  id.is_whole_array = text == "[]";
  if (text.empty() || id.is_whole_array) return id;
  if (text[0] == '[') {
    read_ranges(text.substr(1), id);
    return id;
  }
  const bool is_of_old_torque = text[0] == '-' && !id.server.empty();
  if (text[0] != '_' && text[0] != '+' && !is_of_old_torque) return std::nullopt;
  id.cut_off = text.ends_with('+');
  if (id.cut_off) return id;
  const auto task = parse_digits(text.substr(1));
  if (!task) return std::nullopt;
  id.tasks.push_back({*task, *task});
  return id;
}

}  // namespace headroom::loadgen::trace
