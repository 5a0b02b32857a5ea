#include "base/text.h"

#include <sstream>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "base/text_stream.h"
#include "base/utf8.h"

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
  std::string_view text = "\xE9'";
  EXPECT_FALSE(is_utf8(text));
  EXPECT_EQ(take_character(text), kReplacementCharacter);
  EXPECT_EQ(text, "'");
}

TEST(Utf8, TextStaysValidWhenShortened) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& codes) {
    std::string text;
    for (const std::uint8_t code : codes) append_character(text, code * 97U);
    RC_ASSERT(is_utf8(shortened(text, *rc::gen::inRange(1, 20)) + "."));
  }));
}

std::string decoded(const std::string& bytes) {
  std::istringstream source(bytes);
  std::string text;
  for (TextStream stream(source); stream.append_to(text);) {
  }
  return text;
}

TEST(TextStream, GoesByTheByteOrderMarkOrTheNamedEncodingAndNeverGuesses) {
  EXPECT_EQ(decoded("caf\xE9"), "caf\xE9");
  EXPECT_THROW(set_input_encoding("klingon"), InputError);
  set_input_encoding("CP1251");
  EXPECT_EQ(decoded("\xE4\xE0"), "да");
  EXPECT_EQ(decoded("\xEF\xBB\xBFда"), "да");
  EXPECT_EQ(decoded("\xFF\xFE\x3D\xD8\x42\xDE"), "🙂");
  EXPECT_EQ(decoded("\xFE\xFF\xD8\x3D\xDE\x42"), "🙂");
  set_input_encoding("");
}

}  // namespace
}  // namespace headroom
