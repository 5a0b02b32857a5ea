#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headroom {

// How one migration tool finds, orders and runs SQL files. Patterns are regular expressions that
// match a whole path or line; a null one matches nothing.
struct Convention {
  using Pattern = const char*;
  // What goes to the server as one query. PostgreSQL runs such a query as one transaction.
  enum class Query { statement, line, part };
  // What follows a COMMIT inside a file that the tool has wrapped.
  enum class AfterCommit { autocommits, begins_again, begins_at_next_line, fails };

  std::string_view name;     // as --convention takes it
  std::string_view summary;  // follows "Run as"
  std::string_view how_to_opt_out;

  // Paths below the folder. The first group is the version; a file without one runs last.
  Pattern up_file = nullptr;
  Pattern down_file = nullptr;
  Pattern other_file = nullptr;  // SQL that is no migration
  bool names_tell = false;       // its names are no other tool's
  bool text_order = false;       // 10 runs before 9
  bool allows_ties = false;
  // Files in the folder or its parent, and a setting there that we cannot follow.
  std::vector<std::string_view> config_files;
  Pattern unfollowed_setting = nullptr;

  // Comment lines.
  bool ignores_case = false;
  Pattern up_line = nullptr;
  Pattern down_line = nullptr;
  Pattern opt_out_line = nullptr;
  bool opts_out_both_ways = false;
  Pattern group_start = nullptr;  // up to group_end is one query
  Pattern group_end = nullptr;
  Pattern delimiter_line = nullptr;  // its first group ends the statements that follow
  Pattern unfollowed_line = nullptr;

  // A placeholder lies between these, and takes its value from -D.
  std::string_view placeholder_start;
  std::string_view placeholder_end;

  bool wraps = false;              // each file in a transaction
  bool spots_unwrappable = false;  // and opts out by itself for CONCURRENTLY and its like
  std::string_view settings_file;  // of one migration; {} is its name
  Pattern opt_out_setting = nullptr;
  AfterCommit after_commit = AfterCommit::autocommits;
  Query query = Query::statement;
  std::optional<Query> query_after_opt_out;

  // The groups of `text`, with the whole first, where it matches.
  std::optional<std::vector<std::string>> match(Pattern pattern, std::string_view text) const;
  // Whether a line is one of its own comments.
  bool marks(std::string_view line) const;
};

// The first is `plain`, for files that no tool claims.
std::span<const Convention> conventions();

// Throws InputError.
const Convention& convention_named(std::string_view name);

}  // namespace headroom
