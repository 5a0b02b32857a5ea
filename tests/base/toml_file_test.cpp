#include "base/toml_file.h"

#include <gtest/gtest.h>

#include "tests/support/refusal.h"

namespace headroom {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int n = 0; n < times; ++n) all += text;
  return all;
}

std::string toml_refusal(const std::string& text) {
  return tests::refusal_of([&] { parse_toml(text, "f.toml"); });
}

TEST(TomlFile, RefusesNestingThatWouldExhaustTheStack) {
  const std::string key = repeated("a.", 900) + "a";
  EXPECT_EQ(toml_refusal("\n" + repeated(key + ".", 100) + "a = 1"),
            "f.toml:2: the line is longer than 2000 bytes");
  EXPECT_EQ(
      toml_refusal("a = [\n" + repeated("{" + key + " = [\n", 120) + repeated("]}\n", 120) + "]"),
      "f.toml:4: the keys nest too deeply");
}

TEST(TomlFile, TakesAnyNumberOfDecimals) {
  EXPECT_EQ(toml_refusal(repeated("[[phase]]\nshares = [0.1, 0.2, 0.7]  # One. Two.\n", 2000)),
            "accepted");
}

}  // namespace
}  // namespace headroom
