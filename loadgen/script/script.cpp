#include "loadgen/script/script.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "loadgen/script/limits.h"
#include "loadgen/script/program.h"
#include "sql/idiom.h"
#include "sql/syntax.h"

namespace headroom::loadgen {

const EmbeddedFiles& builtin_files();

const std::string& Script::name() const { return program_->name; }
const std::string& Script::path() const { return program_->path; }
const std::string& Script::text() const { return program_->text; }
Dialect Script::dialect() const { return program_->dialect; }
const std::vector<ScriptStatement>& Script::statements() const { return program_->statements; }

Script read_script(const std::filesystem::path& path, Dialect dialect) {
  TextFile file(path);
  std::string text;
  while (text.size() <= kMaxScriptBytes && file.read(text)) {
  }
  return parse_script(text, path.string(), dialect);
}

Script builtin_script(std::string_view name, Dialect dialect) {
  std::vector<std::string> known;
  std::vector<std::string> matches;
  for (const auto& [path, text] : builtin_files()) {
    known.push_back(std::filesystem::path(path).stem().string());
    if (known.back().starts_with(name)) matches.push_back(known.back());
  }
  if (matches.size() != 1) {
    throw InputError(fmt::format("'{}' names {} built-in script. Choose from: {}",
                                 shortened(name, 40), matches.empty() ? "no" : "more than one",
                                 joined(known)));
  }
  std::string text(builtin_files().at("builtin/" + matches[0] + ".sql"));
  const auto respell = [&](std::string_view word, std::string_view as) {
    if (const std::size_t at = text.find(word); at != std::string::npos)
      text.replace(at, word.size(), as);
  };
  if (!syntax_of(dialect).is_parsed) respell("END;", "COMMIT;");
  respell("BEGIN;", std::string(idiom_of(dialect).begin_writing) + ";");
  return parse_script(text, matches[0], dialect);
}

}  // namespace headroom::loadgen
