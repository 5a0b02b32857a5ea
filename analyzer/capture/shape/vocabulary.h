#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "db/source.h"
#include "sql/tokens.h"

// Which values may leave the server, and what stands for the others. docs/capture.md has the rule.
namespace headroom::capture {

// To so many significant digits.
double rounded(double number, int digits = 3);
// Empty unless the whole text is one.
std::optional<double> number_in(std::string_view text);
// An ISO date, with or without a time, in seconds since 1970.
std::optional<double> time_in(std::string_view text);
bool is_uuid(std::string_view text);
bool is_document(std::string_view text);  // a JSON object or list

class Vocabulary {
 public:
  // The schema's names, and the strings of its code, are in the capture anyway.
  explicit Vocabulary(const std::vector<db::SchemaPart>& schema);

  void allow(std::string word) { allowed_.insert(std::move(word)); }
  // The statement's names, and those of its literals that only say how to take a value apart.
  void allow_words_of(Tokens tokens);
  bool is_public(const std::string& value) const;

  // With a key or a number that is private blanked, and each private string as `other` has it.
  std::string blanked(std::string_view document,
                      const std::function<std::string(const std::string&)>& other) const;

  // Every private value must be noted before the first token is asked for.
  void note(const std::string& value) { tokens_.try_emplace(value); }
  void note_values_in(const db::SchemaPart& part);
  // The value itself where it is public. Tokens keep the values' order and widths, and hold nothing
  // else of them.
  std::string token_of(const std::string& value);
  std::string masked(const db::SchemaPart& part);

 private:
  std::string with_values_as(const db::SchemaPart& part,
                             const std::function<std::string(const std::string&)>& other) const;
  void allow_code(std::string_view sql, bool with_strings, int depth);
  void give_tokens();

  std::set<std::string, std::less<>> allowed_;
  std::map<std::string, std::string> tokens_;
  bool has_tokens_ = false;
};

}  // namespace headroom::capture
