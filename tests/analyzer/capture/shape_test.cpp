#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "analyzer/capture/shape/page_sample.h"
#include "analyzer/capture/shape/vocabulary.h"

namespace headroom::capture {
namespace {

TEST(Tokens, KeepOrderAndWidthAlsoAmongPublicValues) {
  std::minstd_rand random(1);
  const std::set<std::string> states{"busy", "queued", "ready", "retry", "running"};
  std::set<std::string> values = states;
  while (values.size() < 300) {
    std::string value;
    for (std::size_t left = 9 + random() % 20; left > 0; --left)
      value += static_cast<char>('a' + random() % 26);
    values.insert(value);
  }
  Vocabulary vocabulary({});
  for (const std::string& state : states) vocabulary.allow(state);
  for (const std::string& value : values) vocabulary.note(value);
  std::string last;
  for (const std::string& value : values) {
    const std::string token = vocabulary.token_of(value);
    EXPECT_LT(std::exchange(last, token), token);
    EXPECT_EQ(token.size(), value.size());
    EXPECT_EQ(token == value, states.contains(value));
  }
}

TEST(Tokens, AreTheSameForAnyValuesOfThatOrderAndWidth) {
  const auto tokens_of = [](const std::vector<std::string>& values) {
    Vocabulary vocabulary({});
    for (const std::string& value : values) vocabulary.note(value);
    return vocabulary.token_of(values[0]) + vocabulary.token_of(values[1]);
  };
  EXPECT_EQ(tokens_of({"alice@a.org", "bob"}), tokens_of({"mallory1234", "zed"}));
}

TEST(PageSample, StandsForEveryPageOnceAndKeepsToItsCap) {
  for (const std::uint32_t pages : {1U, 17U, 1000U, 700'000U, 4'000'000'000U}) {
    for (const std::uint32_t most : {1U, 5U, 999U, 20'000U}) {
      std::uint32_t covered = 0;
      std::uint32_t read = 0;
      for (const Stretch& stretch : stretches_in(pages, most)) {
        ASSERT_EQ(std::exchange(covered, stretch.stands_for.to), stretch.stands_for.from);
        ASSERT_TRUE(stretch.read.from >= stretch.stands_for.from &&
                    stretch.read.to <= stretch.stands_for.to);
        read += stretch.read.to - stretch.read.from;
      }
      EXPECT_EQ(covered, pages);
      EXPECT_LE(read, most);
    }
  }
}

}  // namespace
}  // namespace headroom::capture
