#pragma once

#include <cstdint>
#include <optional>

#include "model/run.h"

// How long a statement takes as its job grows, and how jobs are cut into calls.
namespace headroom::advisors {

// Time as a power of size, through the largest call that was seen to finish.
struct SizeLaw {
  double rows = 0;
  double ms = 0;
  double exponent = 1;  // from 1 to 2: time is never assumed to grow more slowly than size

  double ms_for(double other_rows) const;
  double rows_within(double limit_ms) const;
};

// Null where the statement was not measured again with its limit lifted.
const UntimedTry* untimed_try_of(const Run& run, const Statement& statement);
// From the statement's own calls and its patient try. Empty where none handled many rows.
std::optional<SizeLaw> size_law_of(const Run& run, const Statement& statement);
// The most items in one call of any operation that sends the statement; 0 without a Batch.
double largest_call(const Run& run, const Statement& statement);
// The limit at which the statement timed out.
double limit_ms_of(const Run& run, const Statement& statement);
// Whether it spent much of its time behind another statement's locks, so that size is not its
// trouble.
bool waits_for_others(const Run& run, const Statement& statement);

double items_in_largest_call(const Batch& batch);
// The calls that the longest sequence takes at this batch size.
double calls_for_largest(const Batch& batch, std::int64_t size);
// A batch size that would save most of the calls. Empty where there are few to save.
std::optional<std::int64_t> larger_batch(const Batch& batch);

}  // namespace headroom::advisors
