#include "loadgen/stand_in/stand_in.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "loadgen/set_up.h"
#include "loadgen/stand_in/bloat.h"
#include "sql/files/sql_file.h"
#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom::capture {
namespace {

struct SchemaSteps {
  std::vector<SqlCommand> before;  // the rows
  std::vector<SqlCommand> after;
};

SchemaSteps steps_of(const Capture& capture) {
  const std::string path = capture.folder + "/schema.sql";
  const std::size_t middle = capture.schema.rfind(kRowsGoHere);
  if (middle == std::string::npos || !trimmed(capture.schema).ends_with(kEndOfSchema))
    throw InputError(fmt::format("{}: it is damaged: the line '{}' is missing", path,
                                 middle == std::string::npos ? kRowsGoHere : kEndOfSchema));
  const auto lines_before =
      std::ranges::count(std::string_view(capture.schema).substr(0, middle), '\n');
  SchemaSteps steps;
  SqlFile file(path, capture.schema, {}, Dialect::postgres);
  while (std::optional<SqlCommand> command = file.next())
    (command->line <= lines_before ? steps.before : steps.after).push_back(std::move(*command));
  return steps;
}

// The bounds of a partition by time move with the rows' times.
std::string with_bounds_moved(const std::string& sql, double seconds) {
  if (!contains(sql, " FOR VALUES FROM (")) return sql;
  std::string moved;
  const char* copied = sql.data();
  for (const Token& token : scan(sql, Dialect::postgres)) {
    const std::string text = token.value();
    const std::optional<double> day = token.kind == Token::Kind::string && contains(text, "-")
                                          ? parse_date(text.substr(0, 10))
                                          : std::nullopt;
    if (!day) continue;
    moved.append(copied, token.text.data())
        .append(sql_string(format_date(*day + seconds) + text.substr(10), Dialect::postgres));
    copied = token.text.data() + token.text.size();
  }
  return moved.append(copied);
}

// The same index, or an index on the same columns, that lets two rows be alike.
std::string without_uniqueness(const std::string& sql) {
  constexpr std::string_view kUniqueIndex = "CREATE UNIQUE INDEX ";
  if (sql.starts_with(kUniqueIndex)) return "CREATE INDEX " + sql.substr(kUniqueIndex.size());
  for (const std::string_view key : {" PRIMARY KEY (", " UNIQUE ("}) {
    if (!contains(sql, key)) continue;
    return fmt::format("CREATE INDEX {} ON {} ({})", between(sql, " ADD CONSTRAINT ", key),
                       between(sql, "ALTER TABLE ", " ADD CONSTRAINT "), between(sql, key, ")"));
  }
  return "";
}

class StandIn {
 public:
  StandIn(db::Session& session, const Capture& capture, const StandInSize& size,
          const std::stop_token& stop)
      : session_(session),
        builder_(session, stop),
        shape_(capture.shape),
        size_(size),
        steps_(steps_of(capture)),
        clock_(clock_of(session)) {}

  StandInFlaws build() && {
    builder_.attempt(
        "SET check_function_bodies = off; SET synchronous_commit = off; SET maintenance_work_mem = "
        "'256MB'");
    make_tables();
    for (const TableShape& table : shape_.tables)
      rows_.emplace_back(table, size_, clock_, rows_.size() + 1);
    for (TableRows& rows : rows_) rows.link(rows_);
    for (const TableRows& rows : rows_) load(rows);
    run_steps([](const std::string& sql) { return sql.starts_with("CREATE INDEX "); });
    for (const TableShape& table : shape_.tables) settle(table);
    run_steps([](const std::string& sql) {
      return !contains(sql, " FOREIGN KEY (") && !contains(sql, " TRIGGER ");
    });
    for (const TableRows& rows : rows_) finish(rows);
    run_steps([](const std::string&) { return true; });
    set_sequences();
    builder_.attempt(
        fmt::format("DO $do$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = %s', "
                    "current_database(), {}); END $do$",
                    sql_string(shape_.search_path, Dialect::postgres)));
    session_.publish_counters();
    return std::move(flaws_);
  }

 private:
  void note(const SqlCommand& step, std::string_view what, const std::string& refusal) {
    flaws_.notes.push_back(fmt::format("The stand-in {} schema.sql:{} ({}): {}.", what, step.line,
                                       shortened(on_one_line(step.sql), 80), refusal));
  }

  // They come in the order in which they were made, which a later change may have made wrong.
  void make_tables() {
    const double age = clock_.now - parse_date(shape_.captured_at).value_or(clock_.now);
    const double days = std::floor(age / kSecondsPerDay) * kSecondsPerDay;
    std::vector<SqlCommand> left = steps_.before;
    if (std::ranges::any_of(left, [](const SqlCommand& step) {
          return with_bounds_moved(step.sql, kSecondsPerDay) != step.sql;
        }))
      clock_.now -= age - days;
    for (std::size_t before = SIZE_MAX; std::exchange(before, left.size()) != left.size();)
      std::erase_if(left, [&](const SqlCommand& step) {
        return builder_.attempt(with_bounds_moved(step.sql, days)).empty();
      });
    for (const SqlCommand& step : left) note(step, "lacks", builder_.attempt(step.sql));
  }

  void load(const TableRows& rows) {
    constexpr double kFewLeftOut = 0.02;
    const TableShape& table = rows.shape();
    if (!table.unreadable.empty()) flaws_.empty_tables[table.name] = table.unreadable;
    if (rows.size() == 0 || table.columns.empty()) return;
    for (const ColumnShape& column : table.columns) {
      if (!column.has_others() || can_make_up(column)) continue;
      builder_.attempt(fmt::format("ALTER TABLE {} ALTER {} DROP NOT NULL", table.name,
                                   sql_name(column.name, Dialect::postgres)));
      flaws_.notes.push_back(
          fmt::format("{}.{} is NULL in the stand-in: we cannot make up values of the type {}.",
                      table.name, column.name, column.type));
    }
    const LoadedHeap heap = load_heap(builder_, rows, factor_for(table, size_));
    if (heap.has_fillers) with_fillers_.insert(table.name);
    if (!heap.refusal.empty())
      flaws_.empty_tables[table.name] = "its rows could not be made up: " + heap.refusal;
    std::size_t left_out = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) left_out += rows.is_left_out(row) ? 1 : 0;
    if (ratio(left_out, rows.size()) > kFewLeftOut)
      flaws_.notes.push_back(
          fmt::format("{} lacks {} of its rows in the stand-in, for which no key was free.",
                      table.name, format_share(ratio(left_out, rows.size()))));
  }

  void settle(const TableShape& table) {
    const bool has_fillers = with_fillers_.contains(table.name);
    thin_indexes(builder_, table, factor_for(table, size_), false);
    session_.publish_counters();
    if (table.vacuumed || has_fillers) builder_.attempt("VACUUM (INDEX_CLEANUP ON) " + table.name);
    if (has_fillers)
      builder_.attempt(fmt::format("DELETE FROM {0} WHERE {1} = 2; ALTER TABLE {0} DROP {1}",
                                   table.name, Builder::kFiller));
  }

  // The rows that production's statistics do not know of come after the ANALYZE.
  void finish(const TableRows& rows) {
    const TableShape& table = rows.shape();
    thin_indexes(builder_, table, factor_for(table, size_), true);
    session_.publish_counters();
    if (table.analyzed) builder_.attempt("ANALYZE " + table.name);
    const auto is_late = [](const Group& group) { return group.late_share > 0; };
    if (std::ranges::none_of(table.groups, is_late) || flaws_.empty_tables.contains(table.name))
      return;
    if (const std::string refusal = builder_.load(rows, {.late = true}); !refusal.empty())
      flaws_.notes.push_back(
          fmt::format("{} lacks its newest rows in the stand-in: {}.", table.name, refusal));
  }

  void run_steps(bool (*is_due)(const std::string&)) {
    std::erase_if(steps_.after, [&](const SqlCommand& step) {
      if (!is_due(step.sql)) return false;
      const std::string refusal = builder_.attempt(step.sql);
      if (refusal.empty()) return true;
      const std::string looser = contains(step.sql, " FOREIGN KEY (")
                                     ? step.sql + " NOT VALID"
                                     : without_uniqueness(step.sql);
      const bool is_loose = !looser.empty() && builder_.attempt(looser).empty();
      note(step, is_loose ? "has rows that break" : "lacks", refusal);
      if (is_loose) flaws_.altered_indexes.emplace(between(looser, "CREATE INDEX ", " ON "));
      return true;
    });
  }

  void set_sequences() {
    constexpr double kLarge = 1000;
    for (const auto& [name, last] : shape_.sequences) {
      builder_.attempt(fmt::format("SELECT setval({}, {:.0f})", sql_string(name, Dialect::postgres),
                                   last > kLarge ? last * size_.scale : last));
    }
    for (const db::Row& row : builder_.ask("sequences")) builder_.attempt(*row[0]);
  }

  db::Session& session_;
  Builder builder_;
  const StoreShape& shape_;
  StandInSize size_;
  SchemaSteps steps_;
  ServerClock clock_;
  std::deque<TableRows> rows_;
  std::set<std::string> with_fillers_;
  StandInFlaws flaws_;
};

double sum_over(const StoreShape& shape, const StandInSize& size, double TableShape::*figure) {
  double sum = 0;
  for (const TableShape& table : shape.tables)
    sum += table.unreadable.empty() ? table.*figure * factor_for(table, size) : 0;
  return sum;
}

}  // namespace

void check_schema(const Capture& capture, bool confined) {
  const SchemaSteps steps = steps_of(capture);
  for (const auto* half : {&steps.before, &steps.after}) {
    for (const SqlCommand& step : confined ? *half : std::vector<SqlCommand>())
      loadgen::refuse_outside(step.sql, step.path, step.line, Dialect::postgres);
  }
  // Names go into SQL as they are.
  const auto require_name = [&](const std::string& name) {
    const std::vector<Token> tokens = scan(name, Dialect::postgres);
    if (tokens.size() != 3 || !tokens[0].is_name() || !tokens[1].is(".") || !tokens[2].is_name() ||
        text_of(tokens) != name)
      throw InputError(
          fmt::format("{}/shape.json: it is damaged: '{}' is not a name with its schema",
                      capture.folder, shortened(name, 80)));
  };
  for (const TableShape& table : capture.shape.tables) {
    require_name(table.name);
    for (const auto& [index, pages] : table.index_pages) require_name(index);
  }
  if (contains(capture.shape.search_path, ";") || contains(capture.shape.search_path, "$do$"))
    throw InputError(capture.folder +
                     "/shape.json: it is damaged: search_path is not a list of schemas");
}

StandInFlaws build_stand_in(db::Session& session, const Capture& capture, const StandInSize& size,
                            const std::stop_token& stop) {
  return StandIn(session, capture, size, stop).build();
}

double rows_in(const StoreShape& shape, const StandInSize& size) {
  return sum_over(shape, size, &TableShape::rows);
}
double bytes_in(const StoreShape& shape, const StandInSize& size) {
  return sum_over(shape, size, &TableShape::bytes);
}

double scale_that_fits(const StoreShape& shape, Duration budget) {
  // For each second of the budget. Building takes about a fifth of it.
  constexpr double kBytes = 2.5e6;
  constexpr double kRows = 10'000;
  const double seconds = to_seconds(budget);
  const double scale = std::min(ratio(kBytes * seconds, bytes_in(shape, {})),
                                ratio(kRows * seconds, rows_in(shape, {})));
  return scale <= 0 || scale >= 1 ? 1 : std::stod(fmt::format("{:.1g}", scale));
}

}  // namespace headroom::capture
