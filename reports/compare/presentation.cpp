#include "reports/presentation.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/side_by_side.h"
#include "model/limits.h"
#include "reports/plots.h"
#include "reports/screen_parts.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

using Row = SideBySide::Figure;

// Each side is one run. Identical runs can differ in time by nearly this factor.
constexpr double kClearInTime = 1.5;
constexpr double kClearInWork = 1 / (1 - limits::kLeastGain);
constexpr std::size_t kMostNamed = 4;

const SideBySide& part_of(const Report& report) {
  static const SideBySide none;
  return report.side_by_side ? *report.side_by_side : none;
}

// A saved comparison may have been edited, so its lists may be of any length.
template <class T>
T item(const std::vector<T>& items, std::size_t at) {
  return at < items.size() ? items[at] : T{};
}

bool has_both(const Row& row, std::size_t side) {
  return item(row.values, 0) && item(row.values, side);
}

// How many times larger the larger one is.
double factor_of(const Row& row, std::size_t side) {
  const auto [least, most] = std::minmax(*row.values[0], *row.values[side]);
  return least > 0 ? most / least : most > 0 ? HUGE_VAL : 1;
}

// Against the first side. It is called better or worse only where chance would not explain it.
Text change_in(const Row& row, std::size_t side) {
  if (!has_both(row, side)) return kNotMeasured;
  const double first = *row.values[0];
  const double other = *row.values[side];
  if (row.better == Row::Better::neither ||
      factor_of(row, side) < (row.is_timed ? kClearInTime : kClearInWork)) {
    return change(first, other);
  }
  const bool is_better = (other > first) == (row.better == Row::Better::higher);
  return {change(first, other), is_better ? Tone::good : Tone::bad};
}

std::string values_of(const Row& row) {
  std::vector<std::string> values;
  values.reserve(row.values.size());
  for (const auto& value : row.values) values.push_back(figure(value, formatter_of(row.unit)));
  return joined(values, " → ");
}

std::vector<std::string> with_labels(std::vector<std::string> columns, const SideBySide& all) {
  for (const SideBySide::Side& side : all.sides) columns.push_back(side.label);
  return columns;
}

Sheet figures_sheet(const SideBySide& all, const std::string& group) {
  Sheet sheet{"", with_labels({group}, all)};
  for (std::size_t side = 1; side < all.sides.size(); ++side) {
    sheet.columns.push_back(all.sides[side].label + " against " + all.sides[0].label);
  }
  for (const Row& row : all.figures) {
    if (row.group != group) continue;
    std::vector<Text>& cells = sheet.rows.emplace_back(1, row.name);
    for (std::size_t side = 0; side < all.sides.size(); ++side) {
      cells.emplace_back(figure(item(row.values, side), formatter_of(row.unit)));
    }
    for (std::size_t side = 1; side < all.sides.size(); ++side) {
      cells.push_back(change_in(row, side));
    }
  }
  return sheet;
}

std::vector<Sheet> figures_sheets(const SideBySide& all) {
  std::vector<std::string> groups;
  std::vector<Sheet> sheets;
  for (const Row& row : all.figures) {
    if (std::ranges::count(groups, row.group) > 0) continue;
    groups.push_back(row.group);
    sheets.push_back(figures_sheet(all, row.group));
  }
  return sheets;
}

Sheet conditions_sheet(const SideBySide& all, bool differing) {
  Sheet sheet{"",
              with_labels({differing ? "Conditions that differ" : "Conditions in common"}, all)};
  for (const SideBySide::Condition& condition : all.conditions) {
    if (condition.differs() != differing) continue;
    std::vector<Text>& cells = sheet.rows.emplace_back(1, condition.name);
    for (std::size_t side = 0; side < all.sides.size(); ++side) {
      const std::string value = item(condition.values, side);
      cells.emplace_back(value.empty() ? kNotMeasured : value);
    }
  }
  return sheet;
}

Sheet faults_sheet(const SideBySide& all) {
  Sheet sheet{"", with_labels({"Rule", "Concerns"}, all)};
  for (const SideBySide::Fault& fault : all.faults) {
    auto& cells = sheet.rows.emplace_back(std::vector<Text>{fault.rule, fault.subject});
    for (std::size_t side = 0; side < all.sides.size(); ++side) {
      const std::string status = item(fault.statuses, side);
      cells.push_back(status.empty() ? Text("not found", Tone::muted) : Text(status));
    }
  }
  return sheet;
}

Plots plots_of(const SideBySide& all) {
  Plots plots;
  for (const SideBySide::Overlay& overlay : all.overlays) {
    Plot plot{.title = overlay.title,
              .x = {overlay.x_label, format_number},
              .y = {"", formatter_of(overlay.unit)}};
    for (std::size_t side = 0; side < all.sides.size(); ++side) {
      plot.series.push_back({all.sides[side].label, item(overlay.curves, side)});
    }
    plot.y.logarithmic =
        overlay.unit == Effect::Unit::ms && needs_logarithm(plot.series, &Curve::Point::y);
    plots.push_back(std::move(plot));
  }
  return plots;
}

std::string headline_of(const SideBySide& all) {
  if (all.sides.size() != 2) {
    return format_count(all.sides.size(), "report") + " side by side, each against the first.";
  }
  std::vector<std::string> changes;
  for (const Row& row : all.figures) {
    if (!row.is_key || !has_both(row, 1)) continue;
    changes.push_back(row.name + " " + change_in(row, 1).words);
  }
  if (changes.empty()) return "2 reports side by side.";
  return fmt::format("{} against {}: {}.", all.sides[1].label, all.sides[0].label, joined(changes));
}

Verdict side_by_side_verdict(const Report& report) {
  const SideBySide& all = part_of(report);
  Verdict verdict{headline_of(all)};
  std::vector<std::string> differing;
  for (const SideBySide::Condition& condition : all.conditions) {
    if (condition.differs()) differing.push_back(condition.name);
  }
  if (const std::size_t count = differing.size(); count > kMostNamed) {
    differing.resize(kMostNamed);
    differing.push_back(fmt::format("and {} more", count - kMostNamed));
  }
  if (!differing.empty()) {
    verdict.headline.tone = Tone::warning;
    verdict.remarks.emplace_back(
        "Warning: the conditions differ, which may explain any change: " + joined(differing) + ".",
        Tone::warning);
  }
  for (const SideBySide::Side& side : all.sides) {
    if (side.remarks.empty()) continue;
    verdict.remarks.emplace_back(side.label + ": " + joined(side.remarks, " "), Tone::warning);
  }
  return verdict;
}

Facts side_by_side_key_figures(const Report& report) {
  Facts figures;
  for (const Row& row : part_of(report).figures) {
    if (row.is_key) figures.push_back({row.name, values_of(row)});
  }
  return figures;
}

// The largest clear changes, each from another table.
std::vector<Highlight> highlights_of(const Report& report) {
  const SideBySide& all = part_of(report);
  if (all.sides.size() != 2) return {};
  std::vector<const Row*> clear;
  for (const Row& row : all.figures) {
    if (change_in(row, 1).tone != Tone::plain) clear.push_back(&row);
  }
  std::ranges::stable_sort(clear, std::greater(), [](const Row* row) {
    return std::log(factor_of(*row, 1)) / std::log(row->is_timed ? kClearInTime : kClearInWork);
  });
  std::vector<Highlight> highlights;
  std::set<std::string> told;
  for (const Row* row : clear) {
    if (highlights.size() == 3) break;
    if (told.contains(row->name) || told.contains(row->group)) continue;
    told.insert({row->name, row->group});
    const Text change = change_in(*row, 1);
    highlights.push_back({row->name,
                          change,
                          row->group + ": " + values_of(*row),
                          {{change.tone == Tone::good ? "better" : "worse", change.tone}}});
  }
  return highlights;
}

std::vector<Section> sections_of_side_by_side(const Report& report) {
  const SideBySide& all = part_of(report);
  Section sides{"What is compared"};
  Sheet files{"", {"Side", "File", "Command", "Started", "Verdict"}};
  for (const SideBySide::Side& side : all.sides) {
    files.rows.push_back(
        {side.label, side.file, side.command, format_time(side.started_at), side.verdict});
  }
  sides.blocks.add(files);
  sides.blocks.add(conditions_sheet(all, true));

  Section figures{"Figures"};
  if (!all.figures.empty()) {
    figures.blocks.add(Text(fmt::format(
        "Each side is one run, so only a clear change is marked as better or worse: {} for a "
        "count, and a factor of {} for a time or a rate.",
        format_share(limits::kLeastGain), kClearInTime)));
  }
  figures.blocks.add(plots_of(all));
  for (Sheet& sheet : figures_sheets(all)) figures.blocks.add(std::move(sheet));

  Section faults{"Findings that ask for action"};
  faults.blocks.add(faults_sheet(all));
  Section conditions{"Conditions"};
  conditions.blocks.add(conditions_sheet(all, false));
  return {sides, figures, faults, conditions};
}

void show_side_by_side(const Report& report, Screen& screen) {
  constexpr std::size_t kMostTables = 3;
  const SideBySide& all = part_of(report);
  Facts files;
  for (const SideBySide::Side& side : all.sides) files.push_back({side.label, side.file});
  screen.facts(files);
  screen.table(conditions_sheet(all, true));
  std::vector<Sheet> sheets = figures_sheets(all);
  sheets.resize(std::min(sheets.size(), kMostTables));
  for (const Sheet& sheet : sheets) screen.table(sheet);
}

std::string step_after_side_by_side(const Report& /*report*/, const std::string& out_dir) {
  return "Next: open " + path_in(out_dir, "report.html") + " for every figure";
}

}  // namespace

const Presentation kSideBySidePresentation{side_by_side_verdict,     side_by_side_key_figures,
                                           sections_of_side_by_side, show_side_by_side,
                                           step_after_side_by_side,  highlights_of};

}  // namespace headroom::reports
