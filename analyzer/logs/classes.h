#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/histogram.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

constexpr std::string_view kMarkOfHeadroom = "/* headroom */";

// The classes of statements in a log, in bounded memory. When there are too many, the lightest half
// go into one class, kOtherStatements, so that the totals stay exact.
class Classes {
 public:
  struct Class {
    LoggedStatement figures;  // `sql` is as it was logged, until finish()
    Dialect dialect{};
    std::uint64_t blocker = 0;  // a fingerprint
    // From auto_explain, which may or may not repeat what the server logs itself.
    std::uint64_t plans = 0;
    double plans_ms = 0;
    double slowest_plan_ms = 0;
    // A histogram takes 16 kB, so a class gets one only once it has many calls.
    std::vector<float> first_ms;
    std::unique_ptr<Histogram> ms;
  };

  // Valid until the next call.
  Class& find_or_add(std::uint64_t fingerprint, std::string_view sql, Dialect dialect);
  // Or else the class of the others.
  Class& find(std::uint64_t fingerprint);

  // Counts a call with its duration. True where it is the slowest so far.
  bool add_call(Class& to, double ms);
  // Replaces one of a class's texts, within the limit on all of them.
  void keep(std::optional<std::string>& kept, std::string_view text);

  // Without literals. Empty where the class is unknown.
  std::string text_of(std::uint64_t fingerprint) const;
  bool has(std::uint64_t fingerprint) const { return classes_.contains(fingerprint); }
  bool has_run(std::uint64_t fingerprint) const;
  bool overflowed() const { return overflowed_; }

  // Most time first. Leaves out the classes that neither ran nor failed under load.
  std::vector<LoggedStatement> finish() &&;

 private:
  void halve();

  std::unordered_map<std::uint64_t, Class> classes_;
  Class others_;
  std::size_t bytes_ = 0;
  std::size_t histograms_ = 0;
  bool overflowed_ = false;
};

// For figures that are empty until they are first measured.
inline void add_to(std::optional<double>& sum, double part) { sum = sum.value_or(0) + part; }

}  // namespace headroom::analyzer::logs
