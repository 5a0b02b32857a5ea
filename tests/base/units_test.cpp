#include "base/units.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace headroom {
namespace {

using namespace std::chrono_literals;
using testing::StartsWith;
using testing::ThrowsMessage;

TEST(Units, ParsesDurations) {
  EXPECT_EQ(parse_duration("250us", "x"), 250us);
  EXPECT_EQ(parse_duration(" 2 MS ", "x"), 2ms);
  EXPECT_EQ(parse_duration("1.5", "x"), 1500ms);
  EXPECT_EQ(parse_duration("5min", "x"), 5min);
  EXPECT_EQ(parse_duration("2d", "x"), 48h);
}

TEST(Units, ParsesSizesAndNumbers) {
  EXPECT_EQ(parse_bytes("64kB", "x"), 64e3);
  EXPECT_EQ(parse_bytes("2GiB", "x"), 2147483648.0);
  EXPECT_EQ(parse_bytes("100Mbit", "x"), 12.5e6);
  for (const char* million : {"1_000_000", "1e6", "1000k", "1M"}) {
    EXPECT_EQ(parse_number(million, "x"), 1e6) << million;
  }
  EXPECT_DOUBLE_EQ(parse_number("5%", "x"), 0.05);
}

TEST(Units, ARefusalNamesTheFlagAndTheText) {
  for (const std::string text : {"", "soon", "-1s", "2 parsecs", "nan", "inf", "1e30s", "1,5s"}) {
    EXPECT_THAT([&] { parse_duration(text, "--rtt"); },
                ThrowsMessage<InputError>(StartsWith("--rtt: '" + text + "' is ")));
  }
}

TEST(Units, FormatsNumbers) {
  EXPECT_EQ(format_number(0.25), "0.25");
  EXPECT_EQ(format_number(12.54), "12.5");
  EXPECT_EQ(format_number(99.96), "100");
  EXPECT_EQ(format_number(-1234567), "-1,234,567");
  EXPECT_EQ(format_count(1, "task"), "1 task");
  EXPECT_EQ(format_count(2000, "try", "tries"), "2,000 tries");
}

TEST(Units, RoundingCarriesIntoTheNextUnit) {
  EXPECT_EQ(format_ms(0.087), "87 µs");
  EXPECT_EQ(format_ms(0.9999), "1 ms");
  EXPECT_EQ(format_ms(999.9), "1 s");
  EXPECT_EQ(format_ms(720'000), "12 min");
  EXPECT_EQ(format_bytes(512), "512 B");
  EXPECT_EQ(format_bytes(999'900), "1 MB");
}

TEST(Units, ASmallShareKeepsADecimal) {
  EXPECT_EQ(format_share(0.35), "35%");
  EXPECT_EQ(format_share(0.004), "0.4%");
  EXPECT_EQ(format_share(0.996), "99.6%");
}

}  // namespace
}  // namespace headroom
