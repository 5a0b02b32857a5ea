#pragma once

#include <cstdint>
#include <vector>

namespace headroom {

// Times in milliseconds, from 1 µs to 600 s within 1%. Count, sum and maximum are exact, and
// merging loses nothing. Holds 16 kB once it has a sample. Not thread-safe.
class Histogram {
 public:
  struct Bin {
    double ms = 0;  // the bin's centre
    std::uint64_t count = 0;
    bool operator==(const Bin&) const = default;
  };

  Histogram() = default;
  // Restores a histogram from what bins(), sum() and max() returned.
  Histogram(const std::vector<Bin>& bins, double sum, double max);

  void record(double ms);
  void merge(const Histogram& other);

  bool empty() const { return count_ == 0; }
  std::uint64_t count() const { return count_; }
  double sum() const { return sum_; }
  // These three are 0 for an empty histogram: ask empty() before reporting them.
  double max() const { return max_; }
  double mean() const;
  double quantile(double share) const;  // share from 0 to 1, by nearest rank

  // The bins that hold a sample, in ascending order.
  std::vector<Bin> bins() const;

 private:
  void add(double ms, std::uint64_t count);

  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0;
  double sum_ = 0;
  double max_ = 0;
};

}  // namespace headroom
