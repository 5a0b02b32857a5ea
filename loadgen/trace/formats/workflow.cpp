// A WfCommons workflow instance, which is one job. WfFormat 1.5 keeps the graph apart from the run
// times; earlier versions have one list of tasks or "jobs".

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/statistics.h"
#include "base/text.h"
#include "loadgen/trace/figures.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/formats/json_walk.h"
#include "loadgen/trace/limits.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

constexpr std::string_view kExecutionList = "/workflow/execution/tasks";
constexpr std::array<std::string_view, 4> kTaskLists{
    "/workflow/specification/tasks", "/workflow/tasks", "/workflow/jobs", kExecutionList};

struct Task {
  std::string id;
  std::string name;
  std::vector<std::string> parents;
  std::vector<std::string> children;
  std::optional<std::string> run_time;
  std::optional<int> processors;
  std::size_t offset = 0;

  void set(std::string_view key, std::string_view text) {
    if (key == "id") id = text;
    if (key == "name") name = text;
    if (key == "parents") parents.emplace_back(text);
    if (key == "children") children.emplace_back(text);
    if (key == "runtimeinseconds" || key == "runtime") run_time = text;
    if (key == "corecount" || key == "cores") processors = parse_processors(text);
  }

  std::string label() const { return "task " + shown(id.empty() ? name : id); }
};

class WorkflowReader {
 public:
  WorkflowReader(const Input& input, std::string text) : input_(input), text_(std::move(text)) {}

  Trace read() {
    parse();
    index_tasks();
    link_tasks();
    for (const Task& run : executions_) {
      Task& task = tasks_[number_of(run.id, run)];
      task.run_time = run.run_time;
      task.processors = run.processors;
      task.offset = run.offset;
    }
    return to_trace(in_order());
  }

 private:
  [[noreturn]] void fail(std::size_t offset, std::string_view message) const {
    const auto before = std::string_view(text_).substr(0, std::max<std::size_t>(offset, 1) - 1);
    input_.fail(1 + std::ranges::count(before, '\n'), message);
  }

  void parse() {
    Task task;
    const auto value = [&](std::string_view path, std::string_view text) {
      const std::size_t slash = path.rfind('/');
      const std::string_view key = path.substr(slash + 1);
      if (key == "executedat") executed_at_ = parse_date(text);
      if (std::ranges::count(kTaskLists, path.substr(0, slash)) > 0) task.set(key, trimmed(text));
    };
    const auto object_end = [&](std::string_view path, std::size_t offset) {
      if (std::ranges::count(kTaskLists, path) == 0) return;
      task.offset = offset;
      (path == kExecutionList ? executions_ : tasks_).push_back(std::exchange(task, {}));
    };
    if (const auto error = walk_json(text_, {value, object_end}))
      fail(error->offset, error->message);
    if (tasks_.empty()) {
      fail(0,
           "this JSON has no tasks under workflow.specification.tasks, as a WfCommons workflow "
           "has, and is not Grid Engine's one record a line. Give the jobs as CSV");
    }
  }

  // Version 1.5 refers to a task by its id, and earlier ones by its name.
  void index_tasks() {
    const bool by_id = !executions_.empty();
    for (std::int32_t number = 0; const Task& task : tasks_) {
      const std::string& key =
          (by_id && !task.id.empty()) || task.name.empty() ? task.id : task.name;
      if (key.empty()) fail(task.offset, "a task has neither an id nor a name");
      if (!numbers_.emplace(key, number++).second && by_id) {
        fail(task.offset, task.label() + " is listed twice");
      }
    }
    for (std::int32_t number = 0; const Task& task : tasks_) numbers_.emplace(task.id, number++);
  }

  std::int32_t number_of(const std::string& id, const Task& named_by) const {
    const auto found = numbers_.find(id);
    if (found != numbers_.end()) return found->second;
    fail(named_by.offset,
         fmt::format("task {} is named here but is not in the list of tasks", shown(id)));
  }

  // An edge may be stated at either end, or at both.
  void link_tasks() {
    successors_.resize(tasks_.size());
    for (std::int32_t number = 0; const Task& task : tasks_) {
      for (const auto& parent : task.parents)
        successors_[number_of(parent, task)].push_back(number);
      for (const auto& child : task.children) successors_[number].push_back(number_of(child, task));
      ++number;
    }
    for (auto& list : successors_) {
      std::ranges::sort(list);
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
  }

  // Every task after its predecessors.
  std::vector<std::int32_t> in_order() const {
    std::vector<int> waits_for(tasks_.size());
    for (const auto& list : successors_) {
      for (const std::int32_t successor : list) ++waits_for[successor];
    }
    std::vector<std::int32_t> order;
    for (std::int32_t number = 0; number < std::ssize(tasks_); ++number) {
      if (waits_for[number] == 0) order.push_back(number);
    }
    for (std::size_t done = 0; done < order.size(); ++done) {
      for (const std::int32_t successor : successors_[order[done]]) {
        if (--waits_for[successor] == 0) order.push_back(successor);
      }
    }
    if (order.size() == tasks_.size()) return order;
    const Task& stuck = tasks_[std::ranges::max_element(waits_for) - waits_for.begin()];
    fail(stuck.offset, stuck.label() + " can never start: its dependencies form a cycle");
  }

  std::optional<double> run_seconds(const Task& task) const {
    if (!task.run_time) return std::nullopt;
    const auto seconds = parse_decimal(*task.run_time);
    if (seconds && *seconds >= 0 && *seconds < 1e9) return seconds;
    fail(task.offset, fmt::format("the run time of {} is {}, not a number of seconds", task.label(),
                                  shown(*task.run_time)));
  }

  Trace to_trace(const std::vector<std::int32_t>& order) const {
    std::vector<std::int32_t> place(order.size());
    for (std::int32_t at = 0; const std::int32_t number : order) place[number] = at++;

    TraceJob job{.tasks = std::ssize(order)};
    Samples samples{.tasks = {static_cast<double>(job.tasks)}};
    std::vector<std::uint64_t> depths(order.size(), 1);
    for (const std::int32_t number : order) {
      const Task& task = tasks_[number];
      const auto seconds = run_seconds(task);
      job.task_seconds.push_back(static_cast<float>(seconds.value_or(0)));
      job.processors = std::max(job.processors, task.processors.value_or(1));
      if (seconds) samples.run_seconds.push_back(*seconds);
      if (task.processors) samples.processors.push_back(*task.processors);
      for (const std::int32_t successor : successors_[number]) {
        job.edges.push_back({.task = place[successor], .predecessor = place[number]});
        depths[successor] = std::max(depths[successor], depths[number] + 1);
      }
    }
    if (!samples.run_seconds.empty()) job.run_seconds = mean(samples.run_seconds);
    if (executed_at_) samples.submits.push_back(*executed_at_);

    Trace trace{.summary = {.file = input_.name(),
                            .format = "wfcommons",
                            .rows = order.size(),
                            .jobs = 1,
                            .tasks = order.size(),
                            .replayable_jobs = 1,
                            .outcomes = {{name_of(job.outcome), 1}},
                            .row_outcomes = {{name_of(job.outcome), order.size()}},
                            .largest_job_rows = order.size(),
                            .edges = job.edges.size(),
                            .depth = std::ranges::max(depths)}};
    if (const std::size_t untimed = order.size() - samples.run_seconds.size(); untimed > 0) {
      trace.summary.notes.push_back(
          fmt::format("Tasks without a run time are replayed as taking none: {} of {}.", untimed,
                      order.size()));
    }
    add_figures(std::move(samples), trace.summary);
    trace.jobs.push_back(std::move(job));
    return trace;
  }

  const Input& input_;
  std::string text_;
  std::vector<Task> tasks_;
  std::vector<Task> executions_;
  std::optional<double> executed_at_;
  std::unordered_map<std::string, std::int32_t> numbers_;
  std::vector<std::vector<std::int32_t>> successors_;
};

bool starts_as_json(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[')) {
    text = trimmed(text.substr(1));
    return text.starts_with('{') || text.starts_with('[');
  }
  return text.starts_with('{') || text.starts_with("//") || text.starts_with("/*");
}

}  // namespace

std::optional<Trace> read_workflow(Input& input) {
  if (!starts_as_json(input.sample().front().text) && !starts_as_json(input.start())) {
    return std::nullopt;
  }
  auto text = input.whole_text(kMaxWorkflowBytes);
  if (!text) {
    input.fail(1, fmt::format("the workflow is larger than the limit of {} MiB",
                              kMaxWorkflowBytes / kMiB));
  }
  return WorkflowReader(input, std::move(*text)).read();
}

}  // namespace headroom::loadgen::trace
