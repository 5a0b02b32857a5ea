#include "analyzer/capture/learn.h"

#include <algorithm>

#include <fmt/core.h>

#include "analyzer/capture/load_model.h"
#include "analyzer/capture/production.h"
#include "analyzer/live/profile.h"
#include "base/dates.h"
#include "base/error.h"
#include "base/text.h"
#include "sql/shapes/identifier.h"
#include "sql/shapes/shape.h"

namespace headroom::capture {
namespace {

constexpr Duration kLongestSampling = std::chrono::seconds(25);
constexpr double kIndexPagesShare = 0.1;  // of the cap

std::string why_no_counters(db::LiveStore& live) {
  for (const Unseen& unseen : live.unseen()) {
    if (unseen.evidence == Evidence::statements) return unseen.reason;
  }
  return "";
}

Traffic traffic_from(db::Source& source, const LearnOptions& options, const db::SourceFacts& facts,
                     Watched& watched) {
  if (const std::string why = why_no_counters(source.live()); !why.empty() && !options.read_log)
    throw MeasureError("without --log, the load comes from the server's counters. " + why);
  if (options.watch > Duration())
    options.step(
        fmt::format("Watching the store for {}, reading only", format_ms(to_ms(options.watch))));
  watched = watch(source, options.watch, options.stop);
  if (!options.read_log) return traffic_in_counters(watched);
  options.step("Reading the log");
  return traffic_in_log(options.read_log(facts.database), watched, facts);
}

void require_own_log(const Traffic& traffic, const Forms& forms, const db::SourceFacts& facts) {
  constexpr double kMostForeign = 0.3;
  const auto [share, table] = forms.foreign_share();
  if (traffic.is_sampled() || share <= kMostForeign) return;
  throw InputError(
      fmt::format("{}: it is from another store: {} of its statements name tables that the "
                  "database {} lacks, such "
                  "as {}. Give the URL of the log's own database, or choose among the log's with "
                  "--log-database.",
                  traffic.recording.files.front(), format_share(share), facts.database, table));
}

void add_columns_of(const Access& access, std::set<std::string>& columns) {
  const auto add_all = [&](const std::vector<Filter>& filters) {
    for (const Filter& filter : filters) columns.insert(filter.column);
  };
  add_all(access.filters);
  for (const Choice& choice : access.choices) std::ranges::for_each(choice, add_all);
  for (const Key& key : access.order) columns.insert(key.column);
  columns.insert(access.grouped_by.begin(), access.grouped_by.end());
}

// The filters of the statements, and of those inside the store's functions.
void add_filtered_columns(const Traffic& traffic, const Forms& forms, const Catalog& catalog,
                          const Names& names, std::map<std::string, TableInterest>& interests) {
  const auto add = [&](const std::string& sql) {
    for (const Access& access : shapes::shape_of(sql, catalog).value_or(Shape()).accesses) {
      const db::SourceTable* table = names.table(access.table.schema, access.table.name);
      if (table && interests.contains(table->name))
        add_columns_of(access, interests[table->name].columns);
    }
  };
  std::set<std::size_t> classes;
  for (const Form& form : forms.all()) {
    if (form.left_out.empty() && classes.insert(form.statement_class).second)
      add(traffic.recording.texts[form.example->text].sql);
    for (const Use& use : form.meaning.uses) {
      if (use.role == Use::Role::equals || use.role == Use::Role::bounds)
        interests[use.table->name].columns.insert(use.column->name);
    }
  }
  for (const Definition& function : catalog.functions) {
    for (const shapes::Embedded& inside : shapes::statements_in(function)) add(inside.sql);
  }
}

// The scheduler's login may have a path of its own, which we cannot see.
std::string search_path_for(const Forms& forms, const Catalog& catalog,
                            const db::SourceFacts& facts) {
  std::vector<std::string> schemas;
  for (const Form& form : forms.all()) {
    const Slotted call = form.meaning.tables.empty() ? Slotted() : forms.slotted(*form.example);
    for (const db::SourceTable* table : form.meaning.tables) {
      const auto has = [&](const std::string& name) {
        return std::ranges::any_of(call.tokens, [&](const Token& token) {
          return token.is_name() && token.value() == name;
        });
      };
      const std::string& schema = table->relation.schema;
      if (has(table->relation.name) && !has(schema) &&
          std::ranges::count(catalog.search_path, schema) == 0 &&
          std::ranges::count(schemas, postgres::identifier(schema)) == 0) {
        schemas.push_back(postgres::identifier(schema));
      }
    }
  }
  schemas.push_back(facts.search_path);
  return joined(schemas);
}

// A deleted page of an index is never read, so the stand-in needs none.
void leave_out_empty_pages(const Catalog& catalog, const Names& names,
                           std::vector<TableShape>& tables) {
  for (const Index& index : catalog.indexes) {
    const db::SourceTable* table = names.table(index.table.schema, index.table.name);
    const auto shape =
        table ? std::ranges::find(tables, table->name, &TableShape::name) : tables.end();
    if (shape == tables.end()) continue;
    if (const auto pages = shape->index_pages.find(postgres::identifier(index.name));
        pages != shape->index_pages.end())
      pages->second = std::round(pages->second * (1 - index.after.empty_pages_share));
  }
}

std::vector<std::string> doubts_about(db::LiveStore& live, const Traffic& traffic,
                                      const Watched& watched) {
  constexpr double kFewFailed = 0.01;
  constexpr double kFewWaiting = 0.1;
  constexpr double kLongOpenMs = 60'000;
  std::vector<std::string> doubts;
  const Recording& recording = traffic.recording;
  if (const std::uint64_t lost = recording.timeouts + recording.conflicts; lost > 0) {
    doubts.push_back(
        fmt::format("The captured log has {} that timed out or lost a conflict, which the capture "
                    "leaves out. headroom digest explains such failures.",
                    format_count(lost, "statement")));
  }
  const auto errors = recording.left_out.find(Recording::kFailed);
  const double failed = traffic.is_sampled()                 ? watched.failed
                        : errors == recording.left_out.end() ? 0
                                                             : static_cast<double>(errors->second);
  const double all = traffic.is_sampled() ? watched.transactions
                                          : static_cast<double>(recording.transactions.size());
  if (failed > 2 + kFewFailed * all) {
    doubts.push_back(fmt::format(
        "In production up to {} failed, which the capture leaves out. headroom digest on the "
        "server's log says why.",
        format_count(static_cast<std::uint64_t>(failed), "statement")));
  }
  if (watched.lock_waiters > kFewWaiting) {
    doubts.push_back(
        fmt::format("In production, on average {} sessions waited for locks. headroom inspect "
                    "names who holds them.",
                    format_number(watched.lock_waiters)));
  }
  for (const db::LiveSession& session : live.look().sessions) {
    if (session.busy.transaction_age_ms < kLongOpenMs || session.busy.transactions_behind <= 0)
      continue;
    doubts.push_back(
        fmt::format("In production a transaction had been open for {}, which keeps dead rows in "
                    "the way. The capture has no such transaction.",
                    format_ms(session.busy.transaction_age_ms)));
    break;
  }
  return doubts;
}

std::vector<std::string> notes_on(const Traffic& traffic, const std::string& no_counters) {
  std::vector<std::string> notes =
      traffic.is_sampled() ? traffic.recording.notes : std::vector<std::string>();
  if (traffic.recording.is_cut_short) {
    notes.push_back(fmt::format(
        "The load was learnt from the first {} of the log, which is all that fits in memory.",
        format_ms(1000 * traffic.seconds)));
  }
  if (!no_counters.empty())
    notes.emplace_back(
        "The server's counters could not be read, so statements are compared by their plans and "
        "times. " +
        no_counters);
  return notes;
}

std::string schema_text(const std::vector<db::SchemaPart>& parts, Vocabulary& vocabulary,
                        StoreShape& shape) {
  std::string text =
      "-- The store's schema, without owners, rights or comments. A private string in a default,\n"
      "-- an index or a partition's bound is a token here.\n";
  for (const bool after_rows : {false, true}) {
    for (const db::SchemaPart& part : parts) {
      if (part.after_rows != after_rows) continue;
      const std::string sql = vocabulary.masked(part);
      if (after_rows && sql != part.sql) shape.masked_indexes.push_back(part.name);
      text += "\n" + sql + ";\n";
    }
    text += fmt::format("\n{}\n", after_rows ? kEndOfSchema : kRowsGoHere);
  }
  return text;
}

}  // namespace

Learnt learn(db::Source& source, const LearnOptions& options) {
  Watched watched;
  const Traffic traffic = traffic_from(source, options, source.facts(), watched);
  const std::string no_counters = why_no_counters(source.live());
  Catalog catalog = source.live().catalog();
  for (Index& index : catalog.indexes) shapes::parse_definition(index, catalog);
  const std::vector<db::SchemaPart> schema = source.schema();
  const std::vector<db::SourceTable> tables = source.tables();
  const db::SourceFacts facts = source.facts();

  const Names names(tables, catalog, facts.other_relations);
  Vocabulary vocabulary(schema);
  const Forms forms(traffic, names, catalog, vocabulary);
  require_own_log(traffic, forms, facts);
  const std::vector<Cluster> clusters = clusters_in(traffic, forms);
  std::map<std::string, TableInterest> interests = forms.interests();
  if (clusters.empty() || interests.empty())
    throw InputError(fmt::format("no statement uses a table of the database {}", facts.database));
  add_filtered_columns(traffic, forms, catalog, names, interests);

  options.step(fmt::format("Sampling {}", format_count(tables.size(), "table")));
  const double index_pages =
      source.live().measure_pages(catalog, options.most_pages * kIndexPagesShare);
  SampledStore store = sample_store(
      source, tables, interests, vocabulary,
      {options.most_pages - index_pages, Clock::now() + kLongestSampling, options.stop}, facts.now);
  leave_out_empty_pages(catalog, names, store.tables);
  mark_history(forms, store.tables);

  const std::optional<Scheduler> scheduler =
      analyzer::recognise(options.profiles, catalog, facts.database);
  Knowledge known{traffic, names, forms, store, watched, vocabulary};
  Learnt learnt{.capture = {.load = load_model(clusters, known, scheduler)},
                .pages_read = store.pages_read + index_pages};
  if (scheduler) learnt.scheduler = scheduler->name;
  LoadModel& load = learnt.capture.load;
  StoreShape& shape = learnt.capture.shape;
  shape = {.captured_at = format_date(facts.now, "%FT%TZ"),
           .version = facts.version,
           .locale = facts.locale,
           .search_path = search_path_for(forms, catalog, facts),
           .settings = facts.settings,
           .cache_bytes = facts.cache_bytes,
           .sequences = source.facts().sequences,
           .doubts = doubts_about(source.live(), traffic, watched)};
  shape.statements =
      statements_in_production(traffic, forms, clusters, watched, source, shape.search_path);
  if (shape.search_path != "\"$user\", public")
    load.on_connect = {"SET search_path = " + shape.search_path};
  for (const Index& index : catalog.indexes) {
    if (index.scans > 0) shape.used_indexes.push_back(postgres::identifier(index.name));
  }
  load.notes = notes_on(traffic, no_counters);

  // Nothing private passes this point.
  note_values(store.tables, vocabulary);
  for (const db::SchemaPart& part : schema) vocabulary.note_values_in(part);
  load.values = std::move(known.values);
  for (auto& [name, value] : load.values) value.token = vocabulary.token_of(value.token);
  mask_values(store.tables, vocabulary);
  shape.tables = std::move(store.tables);
  learnt.capture.schema = schema_text(schema, vocabulary, shape);
  return learnt;
}

}  // namespace headroom::capture
