#include "reports/tune/rewrites.h"

#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "base/text.h"
#include "reports/formats/printable.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

// An indented block ends only with its indentation, whatever the text holds.
std::string as_code(const std::string& text) {
  std::string block;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) block += "    " + printable(line) + '\n';
  return block;
}

std::string definitions(const std::string& comment, const std::vector<std::string>& functions) {
  std::string text = "-- Headroom: " + comment + "\nBEGIN;\n";
  for (const std::string& function : functions) text += fmt::format("\n{};\n", trimmed(function));
  return text + "\nCOMMIT;\n";
}

// For the scheduler's tracker, about one verified rewrite.
std::string tracker_note(const Finding& finding, const Report& report) {
  std::string note =
      fmt::format("{}\n\n{}\n", printable_line(finding.action), printable_line(finding.summary));
  for (const Snippet& snippet : finding.snippets)
    note += fmt::format("\n{}:\n\n{}", snippet.where, as_code(snippet.text));
  note += "\n";
  std::vector<std::string> facts;
  if (finding.trial && report.run) {
    const Server& server = report.run->server;
    facts.push_back(fmt::format("Measured on {} {}, in {} pairs of runs on copies: {}.",
                                server.engine, server.version, finding.trial->pairs.size(),
                                result_of(*finding.trial)));
    if (!finding.trial->baseline.empty())
      facts.emplace_back("Both had the other changes of the same report.");
  }
  facts.insert(facts.end(), finding.evidence.begin(), finding.evidence.end());
  for (const std::string& caveat : finding.caveats)
    facts.push_back("Where it could differ: " + caveat);
  for (const std::string& fact : facts) note += "- " + printable_line(fact) + '\n';
  return note;
}

}  // namespace

std::map<std::string, std::string> rewrite_files(const Report& report, const Report& shown) {
  std::map<std::string, std::string> files;
  std::set<std::string> scripts;
  const auto add = [&](const std::string& name, const std::string& text) {
    std::string free = name;
    for (int number = 2; !files.emplace(free, text).second; ++number)
      free = fmt::format("{}-{}", number, name);
  };
  for (const Edit& edit : report.edits) {
    if (!edit.file.empty() && scripts.insert(edit.file).second)
      add(std::filesystem::path(edit.file).filename(), edited(edit.original, report.edits));
  }
  if (const FunctionSql sql = function_sql(report.edits); !sql.after.empty()) {
    add("functions.sql",
        definitions("functions with verified rewrites. Read note.txt first.", sql.after));
    add("functions-undo.sql", definitions("those functions as the copy had them.", sql.before));
  }
  std::vector<std::string> notes;
  for (const Finding& finding : shown.findings) {
    if (finding.in_rewrites) notes.push_back(tracker_note(finding, shown));
  }
  if (!notes.empty()) add("note.txt", joined(notes, "\n----\n\n"));
  return files;
}

}  // namespace headroom::reports
