#include "cli/help/rule_pages.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/help/files.h"
#include "reports/formats/screen.h"

namespace headroom::cli {
namespace {

using Lines = std::vector<std::string>;

struct Page {
  std::string title;
  Lines introduction;
  std::vector<std::pair<std::string, Lines>> rules;
};

// A rule's part starts at a line such as: ## `deadlock`
Page page_of(std::string_view markdown) {
  Page page;
  Lines* part = &page.introduction;
  std::istringstream lines{std::string(markdown)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) {
      page.title = line.substr(2);
    } else if (line.starts_with("## `")) {
      part = &page.rules.emplace_back(line.substr(4, line.find('`', 4) - 4), Lines()).second;
    } else if (line.starts_with("## ")) {
      part = &page.introduction;
      part->insert(part->end(), {"", line.substr(3) + ":", ""});
    } else {
      part->push_back(line);
    }
  }
  return page;
}

std::vector<Page> pages() {
  std::vector<Page> found;
  for (const auto& [name, text] : help_files()) {
    if (name.ends_with(".md")) found.push_back(page_of(text));
  }
  std::erase_if(found, [](const Page& page) { return page.rules.empty(); });
  return found;
}

// Without emphasis, and with only the words of each link.
std::string plain(std::string text) {
  for (std::size_t at = 0; (at = text.find("**")) != std::string::npos;) text.erase(at, 2);
  for (std::size_t at = 0; (at = text.find("](")) != std::string::npos;) {
    text.erase(at, std::min(text.find(')', at), text.size()) - at + 1);
    if (const std::size_t start = text.rfind('[', at); start != std::string::npos) {
      text.erase(start, 1);
    }
  }
  return text;
}

Lines cells_of(const std::string& row) {
  Lines cells;
  std::istringstream stream(row.substr(1));
  for (std::string cell; std::getline(stream, cell, '|');) cells.emplace_back(trimmed(cell));
  return cells;
}

// A row becomes a bullet, since a table of sentences does not fit a terminal.
void show_table(const Lines& rows, reports::Screen& screen) {
  const Lines headings = cells_of(rows.front());
  for (std::size_t at = 2; at < rows.size(); ++at) {
    const Lines cells = cells_of(rows[at]);
    for (std::size_t column = 0; column < std::min(cells.size(), headings.size()); ++column) {
      const std::string heading = headings[column].empty() ? "" : headings[column] + ": ";
      screen.entry(column == 0 ? "  - " : "    ", plain(heading + cells[column]), SIZE_MAX);
    }
  }
}

void show_paragraph(const Lines& lines, reports::Screen& screen) {
  if (lines.empty()) return;
  screen.part();
  if (lines.front().starts_with('|')) return show_table(lines, screen);
  std::vector<std::pair<std::string, std::string>> entries;
  for (const std::string& line : lines) {
    if (line.starts_with("- ")) {
      entries.emplace_back("  - ", line.substr(2));
    } else if (lines.front().starts_with("    ")) {
      entries.emplace_back("    ", line);
    } else if (entries.empty()) {
      entries.emplace_back("", line);
    } else {
      entries.back().second += ' ' + line;
    }
  }
  for (const auto& [label, words] : entries) screen.entry(label, plain(words), SIZE_MAX);
}

void show(const Lines& lines, reports::Screen& screen) {
  for (auto start = lines.begin(); start != lines.end();) {
    const auto end = std::find(start, lines.end(), "");
    show_paragraph({start, end}, screen);
    start = end == lines.end() ? end : end + 1;
  }
}

}  // namespace

std::vector<RuleFamily> rule_families() {
  std::vector<RuleFamily> families;
  for (const Page& page : pages()) {
    families.push_back({page.title});
    for (const auto& [rule, lines] : page.rules) families.back().rules.push_back(rule);
  }
  return families;
}

std::vector<std::string> documented_rules() {
  std::vector<std::string> rules;
  for (const RuleFamily& family : rule_families()) {
    rules.insert(rules.end(), family.rules.begin(), family.rules.end());
  }
  std::ranges::sort(rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

std::string rule_page(const std::string& rule, reports::TerminalStyle style) {
  if (const Lines known = documented_rules(); std::ranges::count(known, rule) == 0) {
    throw InputError(fmt::format("there is no rule '{}'.{} `headroom explain` lists them.", rule,
                                 suggestion(rule, known)));
  }
  style.height = INT32_MAX;
  reports::Screen screen(style);
  for (const Page& page : pages()) {
    for (const auto& [id, lines] : page.rules) {
      if (id != rule) continue;
      screen.part(rule);
      screen.entry("", {page.title, reports::Tone::muted}, 1);
      show(page.introduction, screen);
      show(lines, screen);
    }
  }
  return std::move(screen).text("Next: headroom explain lists the other rules");
}

}  // namespace headroom::cli
