#include "trials/runner/built_changes.h"

#include <algorithm>

namespace headroom::trials {

BuiltChanges::Built* BuiltChanges::find(const std::vector<std::string>& sql, bool rewrites) {
  if (sql.empty() || !store_.clones_in_place()) return nullptr;
  if (const auto known = std::ranges::find(built_, sql, &Built::sql); known != built_.end()) {
    built_.splice(built_.begin(), built_, known);
  } else {
    rewrites ? built_.clear() : make_room();
    Built built{sql, store_.clone()};
    built.store->checkpoint();  // so that the time is the change's alone
    built.apply_ms = timed_ms([&] { runner_.apply(*built.store, sql); });
    built_.push_front(std::move(built));
  }
  built_.front().work.reset();
  return &built_.front();
}

void BuiltChanges::make_room() {
  constexpr std::size_t kMostOfEach = 3;  // of those that were only rehearsed, and of the others
  std::vector<double> works;
  for (const Built& one : built_) {
    if (one.work) works.push_back(*one.work);
  }
  if (works.size() >= kMostOfEach)
    built_.erase(std::ranges::find(built_, std::ranges::max(works), &Built::work));
  std::size_t tried = 0;
  built_.remove_if([&](const Built& one) { return !one.work && ++tried > kMostOfEach; });
}

}  // namespace headroom::trials
