#include "model/text.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "model/utf8.h"

namespace headroom {
namespace {

TEST(Text, TidiesWhiteSpace) {
  EXPECT_EQ(trimmed(" \t a b\r\n"), "a b");
  EXPECT_EQ(trimmed(" \n"), "");
  EXPECT_EQ(on_one_line("\n SELECT\r\n\t1 \n"), "SELECT 1");
}

TEST(Text, JoinsEmptyPartsToo) {
  EXPECT_EQ(joined({}), "");
  EXPECT_EQ(joined({"", "a", ""}, "|"), "|a|");
}

TEST(Text, LowersOnlyAscii) { EXPECT_EQ(lower_case("JobÉ_1"), "jobÉ_1"); }

TEST(Text, ShortensByCharacters) {
  EXPECT_EQ(shortened("ééé", 3), "ééé");
  EXPECT_EQ(shortened("éééé", 3), "éé…");
}

TEST(Text, SuggestsOnlyANearName) {
  const std::vector<std::string> known{"clients", "duration"};
  EXPECT_EQ(suggestion("Cleints", known), " Did you mean 'clients'?");
  EXPECT_EQ(suggestion("bandwidth", known), "");
}

TEST(Utf8, ABrokenByteTakesNoNeighbourWithIt) {
  EXPECT_EQ(decoded("a\xE9'b\xF0\x9F"), "a\uFFFD'b\uFFFD\uFFFD");
}

TEST(Utf8, DecodesSurrogatePairs) {
  EXPECT_EQ(decoded("\xFF\xFE\x3D\xD8\x42\xDE"), "🙂");
  EXPECT_EQ(decoded("\xFE\xFF\xD8\x3D\xDE\x42"), "🙂");
}

TEST(Utf8, DecodedTextStaysValidWhenShortened) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string text = shortened(decoded("x" + bytes), *rc::gen::inRange(1, 20));
    RC_ASSERT(decoded(text) == text);
  }));
}

}  // namespace
}  // namespace headroom
