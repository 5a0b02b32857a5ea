#pragma once

#include <string>
#include <vector>

#include "sql/shapes/parse_tree.h"
#include "sql/tokens.h"

// The parse tree says what a statement means, but not where its parts end. These find their text.
namespace headroom::shapes {

// Without brackets that enclose all of it.
Tokens unbracketed(Tokens tokens);
// From the bracket at `open` to the one that closes it.
Tokens bracket_at(Tokens tokens, std::size_t open);
// From the first token of one to the last of the other; or `first` alone, if `last` is empty.
Tokens through(Tokens first, Tokens last);
std::vector<Tokens> split_list(Tokens tokens);
std::vector<Tokens> split_conjuncts(Tokens tokens);
// Of an OR.
std::vector<Tokens> split_arms(Tokens condition);

// Of a SELECT, UPDATE or DELETE, each without its keywords. Those that it lacks are empty.
struct Clauses {
  Tokens whole;
  Tokens head;  // after the verb: the result's columns, or the table that is written
  Tokens from;  // or USING
  Tokens where;
  Tokens group;
  Tokens order;
  Tokens limit;
  Tokens offset;
};

// `tokens` start at the verb, and may go on past the statement's end.
Clauses clauses_in(Tokens tokens);

// A statement as it was written, with a script's :variables if it has any.
class Written {
 public:
  Written(std::string sql, Dialect dialect);
  Written(const Written&) = delete;
  Written& operator=(const Written&) = delete;

  const std::string& sql() const { return sql_; }
  // With a parameter for each variable.
  const std::string& plain() const { return plain_; }
  Tokens tokens() const { return tokens_; }
  // Empty unless it is one statement that PostgreSQL's parser takes.
  const Node& tree() const { return tree_; }
  // Those of that kind, the outermost first.
  std::vector<const Node*> nodes(std::string_view kind) const;

  // From the token at which a node of tree() is located.
  Tokens tokens_from(const Node& node) const;
  Clauses clauses_of(const Node& statement) const;
  static Node expression(Tokens tokens);

  std::size_t start_of(Tokens tokens) const;
  std::string text(Tokens tokens) const;
  // The whole statement, with `text` in the place of `part`.
  std::string with(Tokens part, const std::string& text) const;

 private:
  std::string sql_;
  std::string plain_;  // as long as sql_, so that a place in one is that place in the other
  std::vector<Token> tokens_;
  Node tree_;
};

}  // namespace headroom::shapes
