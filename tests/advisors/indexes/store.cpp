#include "tests/advisors/indexes/store.h"

#include "advisors/indexes/facts.h"
#include "base/text.h"
#include "sql/shapes/shape.h"
#include "sql/shapes/state_constants.h"

namespace headroom::advisors {
namespace {

Column column(const std::string& name, const std::string& type, double values, double bytes = 8) {
  return {.name = name,
          .type = type,
          .closed = name == "state" || name == "stage" || name == "lane",
          .distinct_values = values,
          .average_bytes = bytes};
}

std::string text_of(const Step& step) {
  if (const auto* create = std::get_if<CreateIndex>(&step)) return "+" + indexes::describe(*create);
  if (const auto* drop = std::get_if<DropIndex>(&step)) return "-" + drop->index.name;
  if (const auto* rebuild = std::get_if<RebuildIndex>(&step))
    return "rebuild " + rebuild->index.name;
  return std::holds_alternative<SetFillFactor>(step) ? "room" : "rewrite";
}

}  // namespace

IndexRule::IndexRule() {
  const TableSize size{.bytes = 2000 * 8192, .rows = 100'000};
  run_.catalog.tables = {{.name = {"public", "job"},
                          .columns = {column("id", "bigint", 1e5), column("owner", "text", 500)},
                          .after = size},
                         {.name = {"public", "task"},
                          .columns = {column("id", "bigint", 1e5), column("job_id", "bigint", 5000),
                                      column("state", "text", 5), column("stage", "enum stage", 4),
                                      column("lane", "integer", 8), column("rank", "integer", 3),
                                      column("due", "date", 1e5), column("beat", "date", 1e5),
                                      column("body", "text", 1e5, 900)},
                          .after = size}};
  for (const char* definition : {"job_pkey ON job (id)", "task_pkey ON task (id)"}) {
    Index& key = add_index(definition);
    key.unique = key.required = true;
  }
}

Index& IndexRule::add_index(const std::string& definition, double scans) {
  const bool on_job = definition.find(" ON job ") != std::string::npos;
  Index index{.name = {"public", definition.substr(0, definition.find(' '))},
              .table = {"public", on_job ? "job" : "task"},
              .definition = "CREATE INDEX " + definition,
              .after = {.bytes = 1e6},
              .scans = scans};
  shapes::parse_definition(index);
  return run_.catalog.indexes.emplace_back(index);
}

Statement& IndexRule::add_statement(const std::string& name, const std::string& sql,
                                    double buffers_each) {
  Statement statement{.sql = sql,
                      .name = name,
                      .operations = {name},
                      .calls = 100,
                      .work = {.buffers = 100 * buffers_each, .rows = 100},
                      .shape = shapes::shape_of(sql, run_.catalog)};
  if (statement.shape) shapes::States(run_.catalog).keep_in(*statement.shape);
  return run_.statements.emplace_back(statement);
}

PlanNode IndexRule::scan_of_task(const std::string& index, double buffers, double kept,
                                 double removed) {
  return {.operation = index.empty() ? "Seq Scan" : "Index Scan",
          .table = task().name,
          .index = index,
          .rows = kept,
          .rows_removed = removed,
          .loops = 1,
          .buffers = buffers};
}

std::vector<std::string> IndexRule::options_of(const Proposal& proposal) {
  std::vector<std::string> options;
  for (const Option& option : proposal.options) {
    std::vector<std::string> steps;
    std::ranges::transform(option.change, std::back_inserter(steps), text_of);
    options.push_back(joined(steps, "; "));
  }
  return options;
}

std::vector<std::string> IndexRule::options_of(const Advice& advice) {
  EXPECT_EQ(advice.proposals.size(), 1);
  return advice.proposals.empty() ? std::vector<std::string>{} : options_of(advice.proposals[0]);
}

}  // namespace headroom::advisors
