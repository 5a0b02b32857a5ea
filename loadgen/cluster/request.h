#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "loadgen/trace/trace.h"

// What passes between the cluster model and the store.
namespace headroom::loadgen {

enum class Op : std::uint8_t {
  submit,
  add_tasks,
  add_dependencies,
  validate,
  claim,
  finish,
  count_siblings,
  cancel,
  heartbeat,
  dashboard,
  purge,
};

constexpr std::array<std::string_view, 11> kOpNames{
    "submit",         "add-tasks", "add-dependencies", "validate",  "claim", "finish",
    "count-siblings", "cancel",    "heartbeat",        "dashboard", "purge"};

constexpr std::string_view name_of(Op op) { return kOpNames.at(static_cast<std::size_t>(op)); }

enum class TaskEnd : std::uint8_t { finished, failed, failed_for_now };

// One operation for the store. Each uses the fields that it needs.
struct Request {
  Op op = Op::submit;
  TaskEnd end = TaskEnd::finished;
  bool may_end_job = true;  // false where more stages will follow
  bool may_repeat = false;  // an earlier claim with this allocation may have taken effect
  bool is_poll = false;
  Duration due{};   // from the start of the run
  Duration late{};  // how long before that it would have been due, had a slot been free
  std::int64_t job = 0;
  std::int64_t allocation = 0;
  std::int32_t task = 0;   // the first, of `count`
  std::int32_t count = 0;  // tasks; for a purge, jobs
  std::int32_t slot = 0;
  std::int32_t node = 0;
  std::int32_t owner = 0;
  std::int32_t priority = 0;
  const std::vector<Edge>* edges = nullptr;  // valid until the request is completed
};

struct Reply {
  bool ok = false;
  bool gave_up = false;  // it failed; where neither is set, it was skipped
  // For a claim that found a task.
  bool found = false;
  std::int64_t job = 0;
  std::int32_t task = 0;
  std::int32_t attempt = 0;

  std::int64_t released = 0;     // tasks that may now be claimed
  std::int64_t unfinished = -1;  // of the job's tasks, where they were counted
};

}  // namespace headroom::loadgen
