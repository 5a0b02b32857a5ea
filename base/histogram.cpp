#include "base/histogram.h"

#include <algorithm>
#include <cmath>

#include <boost/histogram/axis/regular.hpp>

namespace headroom {
namespace {

constexpr int kBins = 2048;

const auto& axis() {
  namespace axes = boost::histogram::axis;
  static const axes::regular<double, axes::transform::log> log_axis(kBins, 0.001, 600'000.0);
  return log_axis;
}

double centre_of(std::size_t bin) { return axis().value(static_cast<double>(bin) + 0.5); }

}  // namespace

Histogram::Histogram(const std::vector<Bin>& bins, double sum, double max) : sum_(sum), max_(max) {
  for (const Bin& bin : bins) add(bin.ms, bin.count);
}

void Histogram::add(double ms, std::uint64_t count) {
  if (counts_.empty()) counts_.resize(kBins);
  counts_[ms > 0 ? std::clamp(axis().index(ms), 0, kBins - 1) : 0] += count;
  count_ += count;
}

void Histogram::record(double ms) {
  add(ms, 1);
  sum_ += ms;
  max_ = std::max(max_, ms);
}

void Histogram::merge(const Histogram& other) {
  if (other.empty()) return;
  counts_.resize(kBins);
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) counts_[bin] += other.counts_[bin];
  count_ += other.count_;
  sum_ += other.sum_;
  max_ = std::max(max_, other.max_);
}

double Histogram::mean() const { return empty() ? 0 : sum_ / static_cast<double>(count_); }

double Histogram::quantile(double share) const {
  const auto rank = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count_)));
  if (rank >= count_) return max_;
  std::uint64_t seen = 0;
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    seen += counts_[bin];
    if (seen > 0 && seen >= rank) return std::min(centre_of(bin), max_);
  }
  return max_;
}

std::vector<Histogram::Bin> Histogram::bins() const {
  std::vector<Bin> filled;
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    if (counts_[bin] > 0) filled.push_back({centre_of(bin), counts_[bin]});
  }
  return filled;
}

}  // namespace headroom
