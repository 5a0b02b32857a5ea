#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/histogram.h"
#include "base/statistics.h"

namespace headroom {
namespace {

// From 1 µs to about 500 s, evenly on a logarithmic scale.
std::vector<double> any_times() {
  const auto time = rc::gen::map(rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, 8700)),
                                 [](int step) { return std::pow(10, step / 1000.0 - 3); });
  return *rc::gen::nonEmpty(rc::gen::container<std::vector<double>>(time));
}

Histogram histogram_of(const std::vector<double>& times) {
  Histogram histogram;
  for (const double ms : times) histogram.record(ms);
  return histogram;
}

TEST(Histogram, QuantilesAreWithinOnePercentOfTheSortedSamples) {
  EXPECT_TRUE(rc::check([] {
    std::vector<double> times = any_times();
    const Histogram histogram = histogram_of(times);
    std::ranges::sort(times);
    for (const double share : {0.01, 0.5, 0.95, 0.99}) {
      const double rank = std::ceil(share * static_cast<double>(times.size()));
      const double exact = times[static_cast<std::size_t>(rank) - 1];
      RC_ASSERT(std::abs(histogram.quantile(share) / exact - 1) <= 0.01);
    }
    RC_ASSERT(histogram.quantile(1) == times.back());
  }));
}

TEST(Histogram, MergingEqualsRecordingTogether) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<double> more = any_times();
    Histogram merged = histogram_of(any_times());
    Histogram together = merged;
    for (const double ms : more) together.record(ms);
    merged.merge(histogram_of(more));
    RC_ASSERT(merged.bins() == together.bins());
    RC_ASSERT(merged.count() == together.count());
    RC_ASSERT(merged.max() == together.max());
    RC_ASSERT(std::abs(merged.sum() / together.sum() - 1) < 1e-12);
  }));
}

TEST(Histogram, CountsTimesOutsideItsRange) {
  const Histogram histogram = histogram_of({0, 1e-9, 3.6e6});
  EXPECT_EQ(histogram.count(), 3U);
  EXPECT_EQ(histogram.max(), 3.6e6);
  EXPECT_LT(histogram.quantile(0.5), 0.0011);
}

TEST(Histogram, StaysEmptyWhenAnEmptyOneIsMergedIn) {
  Histogram histogram;
  histogram.merge({});
  EXPECT_TRUE(histogram.empty());
  EXPECT_TRUE(histogram.bins().empty());
  EXPECT_EQ(histogram.mean(), 0);
}

TEST(Statistics, CentreAndSpread) {
  EXPECT_EQ(mean({1, 2, 6}), 3);
  EXPECT_EQ(median({9, 1, 2}), 2);
  EXPECT_EQ(median({9, 1, 2, 4}), 3);
  EXPECT_EQ(spread({4, 9, 1}), 8);
}

TEST(Statistics, TheIntervalIsStudents) {
  // The standard deviation is 2, and t for two degrees of freedom is 4.303.
  const Estimate three = estimate({8, 10, 12});
  EXPECT_EQ(three.mean, 10);
  EXPECT_NEAR(three.margin.value(), 4.303 * 2 / std::sqrt(3), 0.001);
  EXPECT_FALSE(estimate({8}).margin);
}

}  // namespace
}  // namespace headroom
