#include "loadgen/multiplex.h"

#include <array>
#include <string>

#include <gtest/gtest.h>
#include <unistd.h>

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

TEST(Multiplex, ATaskThatWaitsLetsTheOneItWaitsForRun) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  std::string order;
  const auto read_one = [&] {
    order += "waits ";
    await_readable(ends[0]);
    order += "reads";
  };
  const auto write_one = [&] {
    EXPECT_TRUE(await_time(Clock::now() + 2ms, {}));
    order += "writes ";
    EXPECT_EQ(write(ends[1], "x", 1), 1);
  };
  multiplex({read_one, write_one});
  EXPECT_EQ(order, "waits writes reads");
  for (const int end : ends) close(end);
}

TEST(Multiplex, AStopRequestEndsASleep) {
  std::stop_source stop;
  bool slept_through = true;
  multiplex({[&] { slept_through = await_time(Clock::now() + 1h, stop.get_token()); },
             [&] { stop.request_stop(); }});
  EXPECT_FALSE(slept_through);
}

}  // namespace
}  // namespace headroom::loadgen
