#include "loadgen/script/script.h"

#include "base/error.h"
#include "base/text.h"
#include "loadgen/script/interpreter.h"
#include "sql/files/guard.h"
#include "sql/files/sql_file.h"
#include "tests/fuzz/input_file.h"

namespace {

using namespace headroom;
using namespace headroom::loadgen;

const Defines kDefines{{"scale", "3"}, {"word", "it's"}};

void run_as_script(const std::string& path) try {
  const Script script = read_script(path, Dialect::postgres);
  check_variables({&script}, kDefines);
  Interpreter interpreter(0, 1, kDefines);
  interpreter.start(script);
  const std::vector<std::optional<std::string>> row{"7", std::nullopt};
  using Kind = Interpreter::Action::Kind;
  for (auto action = interpreter.next(); action.kind != Kind::done && action.kind != Kind::error;
       action = interpreter.next()) {
    if (action.kind != Kind::execute) continue;
    reaches_outside(interpreter.text(), Dialect::postgres);
    if (action.wants_row && !interpreter.store({"id", "state"}, 1, row)) return;
  }
} catch (const headroom::InputError&) {
}

void read_as_sql_file(const std::string& path) try {
  SqlFile file(path, kDefines, Dialect::postgres);
  std::string rows;
  while (const std::optional<SqlCommand> command = file.next()) {
    reaches_outside(command->sql, Dialect::postgres);
    while (command->copies_from_stdin && file.read_copy_data(rows)) {
    }
  }
} catch (const headroom::InputError&) {
}

}  // namespace

// The same bytes as a pgbench script and as a file of SQL.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string path = headroom::input_file({data, size});
  run_as_script(path);
  // \i would read this machine's own files. In UTF-16 a NUL stands between the two.
  std::string text = headroom::lower_case({reinterpret_cast<const char*>(data), size});
  std::erase(text, '\0');
  if (text.find("\\i") == std::string::npos) read_as_sql_file(path);
  return 0;
}
