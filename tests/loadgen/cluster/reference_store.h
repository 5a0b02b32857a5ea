#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

#include "loadgen/cluster/request.h"

namespace headroom::loadgen {

// What the schema's statements do, in memory and as plainly as possible. A request that the real
// store's keys would refuse throws.
class ReferenceStore {
 public:
  enum class State { configuring, ready, running, finished, given_up };
  struct Task {
    State state = State::configuring;
    std::int32_t attempt = 0;
    std::vector<std::int32_t> predecessors;
  };
  using Tasks = std::vector<Task>;

  std::int64_t attempts_ended = 0;

  Reply apply(const Request& request) {
    switch (request.op) {
      case Op::submit:
        jobs_.try_emplace(request.job);
        break;
      case Op::add_tasks:
        add_tasks(jobs_.at(request.job), request);
        break;
      case Op::add_dependencies:
        for (const Edge& edge : *request.edges) {
          jobs_.at(request.job).at(edge.task).predecessors.push_back(edge.predecessor);
        }
        break;
      case Op::validate:
        validate(request);
        break;
      case Op::claim:
        return claim(request);
      case Op::finish:
        return finish(request);
      case Op::count_siblings:
        return {.ok = true, .unfinished = unfinished(jobs_.at(request.job))};
      case Op::cancel:
        for (Task& task : jobs_.at(request.job)) {
          if (task.state < State::running) task.state = State::given_up;
        }
        break;
      default:
        break;
    }
    return {.ok = true};
  }

  const std::map<std::int64_t, Tasks>& jobs() const { return jobs_; }

  std::int64_t count(State state) const {
    std::int64_t count = 0;
    for (const auto& [id, tasks] : jobs_) count += std::ranges::count(tasks, state, &Task::state);
    return count;
  }

  static std::int64_t unfinished(const Tasks& tasks) {
    return std::ranges::count_if(tasks, [](const Task& task) { return !has_ended(task); });
  }

 private:
  struct Allocation {
    Reply claim;
    bool ended = false;
  };

  static bool has_ended(const Task& task) { return task.state > State::running; }

  static void add_tasks(Tasks& tasks, const Request& request) {
    if (request.task > std::ssize(tasks)) throw std::logic_error("a gap among a job's tasks");
    tasks.resize(std::max<std::size_t>(tasks.size(), request.task + request.count));
  }

  void validate(const Request& request) {
    for (std::int32_t n = request.task; n < request.task + request.count; ++n) {
      Task& task = jobs_.at(request.job).at(n);
      if (task.state != State::configuring) continue;
      task.state = State::ready;
      ready_.emplace_back(request.job, n);
    }
  }

  Reply claim(const Request& request) {
    if (allocations_.contains(request.allocation)) {
      if (!request.may_repeat) throw std::logic_error("an allocation was used twice");
      return allocations_.at(request.allocation).claim;
    }
    std::erase_if(ready_, [&](const auto& key) {
      return jobs_.at(key.first).at(key.second).state != State::ready;
    });
    for (const auto& [job, number] : ready_) {
      Tasks& tasks = jobs_.at(job);
      const auto is_done = [&](std::int32_t n) { return tasks.at(n).state == State::finished; };
      if (!std::ranges::all_of(tasks.at(number).predecessors, is_done)) continue;
      tasks[number].state = State::running;
      return allocations_[request.allocation].claim = {.ok = true,
                                                       .found = true,
                                                       .job = job,
                                                       .task = number,
                                                       .attempt = tasks[number].attempt};
    }
    return {.ok = true};
  }

  Reply finish(const Request& request) {
    Allocation& allocation = allocations_.at(request.allocation);
    if (allocation.claim.job != request.job || allocation.claim.task != request.task) {
      throw std::logic_error("a slot finished a task that it did not claim");
    }
    Tasks& tasks = jobs_.at(request.job);
    if (!std::exchange(allocation.ended, true)) end_attempt(tasks, request);
    return {.ok = true, .unfinished = request.may_end_job ? unfinished(tasks) : -1};
  }

  void end_attempt(Tasks& tasks, const Request& request) {
    ++attempts_ended;
    Task& task = tasks.at(request.task);
    task.state = request.end == TaskEnd::finished ? State::finished : State::given_up;
    if (request.end == TaskEnd::failed_for_now) {
      task.state = State::ready;
      ++task.attempt;
      ready_.emplace_back(request.job, request.task);
    }
    if (request.end != TaskEnd::failed) return;
    for (Task& other : tasks) {
      if (std::ranges::count(other.predecessors, request.task) > 0) other.state = State::given_up;
    }
  }

  std::map<std::int64_t, Tasks> jobs_;
  std::vector<std::pair<std::int64_t, std::int32_t>> ready_;
  std::map<std::int64_t, Allocation> allocations_;
};

}  // namespace headroom::loadgen
