#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a replay must know of a statement.
namespace headroom::analyzer::logs {

// The same for all statements of a class. A statement may hold several commands.
struct Command {
  enum class Boundary { none, opens, closes, undoes_part };
  enum class Weight { control, reads, writes };

  Boundary boundary = Boundary::none;  // what its last such command does to the transaction
  Weight weight = Weight::control;
  std::string name;  // "update-job"
  bool commits = false;
  bool changes = false;        // the store, or may do so in a function
  bool administers = false;    // the server, as ALTER SYSTEM and a backup do
  bool reads_catalog = false;  // and nothing else
  bool reads_store = false;
  bool fixes_snapshot = false;  // for reading only, as pg_dump does
  bool claims = false;          // SKIP LOCKED
  bool streams = false;         // COPY to or from the client
  bool keeps_state = false;     // in the session, beyond the transaction
  bool sets_timeout = false;
  bool defines = false;           // so a $1 in it is not its own parameter
  bool prepares = false;          // with SQL's PREPARE
  bool forgets_one = false;       // DEALLOCATE name
  bool forgets_prepared = false;  // all of them
};

Command command_of(std::string_view sql);

// The highest $n.
std::size_t parameter_count(std::string_view sql);

// From "$1 = 'a', $2 = NULL". Empty where the list is malformed or cut off.
std::optional<std::vector<std::optional<std::string>>> parse_parameters(std::string_view list);

}  // namespace headroom::analyzer::logs
