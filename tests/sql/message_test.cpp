#include "sql/message.h"

#include <gtest/gtest.h>

namespace headroom {
namespace {

TEST(MaskedMessage, KeepsTheWordsOfEachEngineAndDropsTheValues) {
  EXPECT_EQ(masked_message(R"(invalid input syntax for type integer: "secret")"),
            "invalid input syntax for type integer: …");
  EXPECT_EQ(masked_message("Duplicate entry 'secret' for key 'PRIMARY'"), "Duplicate entry …");
  EXPECT_EQ(masked_message("UNIQUE constraint failed: job.id"), "UNIQUE constraint failed: job.id");
  EXPECT_EQ(masked_message("claim.sql:3: expected a number, not secret"),
            "claim.sql:3: expected a number, not …");
}

TEST(MaskedMessage, KeepsOurOwnErrorsWhole) {
  const char* ours = "claim.sql:4: \\gset needs one row, and the statement returned 0";
  EXPECT_EQ(masked_message(ours), ours);
}

TEST(MaskedMessage, WithholdsWhatItDoesNotKnow) {
  EXPECT_EQ(masked_message("job secret: not allowed").find("secret"), std::string::npos);
}

}  // namespace
}  // namespace headroom
