#include "sql/lexer.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "sql/fingerprint.h"
#include "sql/mask.h"
#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom {
namespace {

using testing::ElementsAre;

std::vector<std::string> texts_in(std::string_view sql, Dialect dialect) {
  std::vector<std::string> texts;
  for (const Token& token : scan(sql, dialect)) texts.emplace_back(token.text);
  return texts;
}

TEST(Lexer, CutsEachDialectAsItsServerDoes) {
  EXPECT_THAT(texts_in("a/*/**/b*/$x$'$x$ E'\\''", Dialect::postgres),
              ElementsAre("a", "$x$'$x$", "E'\\''"));
  EXPECT_THAT(texts_in("5--1 # c\n/*!40001 `a b` */\"\\\"\" @@x", Dialect::mariadb),
              ElementsAre("5", "-", "-", "1", "`a b`", "\"\\\"\"", "@@x"));
  EXPECT_THAT(texts_in("[a b]/*/**/'\\' $$", Dialect::sqlite),
              ElementsAre("[a b]", "'\\'", "$", "$"));
  EXPECT_THAT(texts_in("(@P1 int)#t [a]]b] N'x'", Dialect::sqlserver),
              ElementsAre("#t", "[a]]b]", "N'x'"));
}

TEST(Lexer, TokensAddUpToAnyText) {
  EXPECT_TRUE(rc::check([] {
    const auto text = *rc::gen::container<std::string>(
        rc::gen::elementOf(std::string_view("'\"`[]$\\/*-#@:!e1. \n\xC2\xA0")));
    const Syntax syntax = script_syntax_of(*rc::gen::elementOf(kDialects));
    for (std::string_view rest = text; !rest.empty();) {
      const Token token = first_token(rest, syntax);
      RC_ASSERT(!token.text.empty() && token.text.data() == rest.data());
      rest.remove_prefix(token.text.size());
    }
  }));
}

TEST(Lexer, WhatWeQuoteIsOneTokenThatNoClassOrMaskShows) {
  EXPECT_TRUE(rc::check([] {
    const auto text = "secret" + *rc::gen::container<std::string>(
                                     rc::gen::elementOf(std::string_view("'\"`[]$\\/*-#a \n")));
    const Dialect dialect = *rc::gen::elementOf(kDialects);
    const std::string plain = "SELECT a FROM t WHERE b = 7 LIMIT 2";
    const std::string sql = "SELECT a FROM t WHERE b = " + sql_string(text, dialect) + " LIMIT 3";
    RC_ASSERT(fingerprint(sql, dialect) == fingerprint(plain, dialect));
    RC_ASSERT(class_key(sql, dialect) == class_key(plain, dialect));
    RC_ASSERT(class_text(sql, dialect) == class_text(plain, dialect));
    RC_ASSERT(masked_sql(sql, dialect) == masked_sql(plain, dialect));
    RC_ASSERT(scan(sql_name(text, dialect), dialect).back().kind == Token::Kind::quoted_name);
  }));
}

TEST(Fingerprint, AgreesWithTheLexerOnAnyText) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> pieces{
        "null", "IN", "is", "e", "N", "u&", "x", "_", "1", "é", "\xC2\xA0", " ",  "\n", "'", "\"",
        "`",    "$",  "\\", "(", ")", "[",  ",", ".", "=", "-", "/*",       "*/", "#",  "@"};
    for (int round = 0; round < 20; ++round) {
      std::string sql;
      for (const auto& piece :
           *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))
        sql += piece;
      for (const Dialect dialect : kDialects)
        RC_ASSERT(fingerprint(sql, dialect) == fingerprint(sql, dialect, false));
    }
  }));
}

TEST(ClassText, ShowsNothingAfterAQuoteThatWasNotEscaped) {
  for (const char* values :
       {"'O'Brien hunter2 O'Hara'", "'the twins' hunter2 and the girls' coats'",
        "'he said 'hunter2' twice'"}) {
    EXPECT_EQ(class_text("INSERT INTO t VALUES (" + std::string(values) + ")", Dialect::mariadb),
              "INSERT INTO t VALUES ($1 …");
  }
  EXPECT_EQ(class_text("SELECT 1 WHERE a='x'AND b>date'2020-01-01'", Dialect::postgres),
            "SELECT $1 WHERE a=$2 AND b>date $3");
}

}  // namespace
}  // namespace headroom
