#include "loadgen/script/script.h"

#include <fmt/core.h>

#include "loadgen/script/limits.h"
#include "loadgen/script/program.h"
#include "loadgen/script/text_file.h"
#include "model/embedded.h"
#include "model/error.h"
#include "model/text.h"

namespace headroom::loadgen {

const EmbeddedFiles& builtin_files();

const std::string& Script::name() const { return program_->name; }
const std::string& Script::path() const { return program_->path; }
const std::vector<ScriptStatement>& Script::statements() const { return program_->statements; }

Script read_script(const std::filesystem::path& path) {
  TextFile file(path);
  std::string text;
  while (text.size() <= kMaxScriptBytes && file.read(text)) {
  }
  return parse_script(text, path.string());
}

Script builtin_script(std::string_view name) {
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
  return parse_script(builtin_files().at("builtin/" + matches[0] + ".sql"), matches[0]);
}

}  // namespace headroom::loadgen
