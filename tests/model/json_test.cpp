#include "model/json/json.h"

#include <cmath>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text_stream.h"
#include "tests/support/folder.h"

namespace headroom {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

Json written(const Report& report) { return Json::parse(to_json(report)); }

std::string refusal_of(const std::string& text) {
  try {
    report_from_json(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

Report with_run() { return {.command = "tune", .run = headroom::Run{}}; }

TEST(Json, OperationsHaveThePromisedFields) {
  Operation claim{.name = "claim", .ok = 98, .failed = 2, .skipped = 3, .retries = 4};
  claim.errors = {
      {FailureKind::timeout, 5}, {FailureKind::lock_timeout, 1}, {FailureKind::other, 9}};
  for (int ms = 1; ms <= 100; ++ms) claim.latency_ms.record(ms);
  Report report = with_run();
  report.run->load.per_second = 812.5;
  report.run->operations = {claim};

  const Json json = written(report);
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_EQ(json.at("load").at("per_second"), 812.5);
  const Json& operation = json.at("operations").at(0);
  EXPECT_EQ(operation.at("name"), "claim");
  EXPECT_EQ(operation.at("ok"), 98);
  EXPECT_EQ(operation.at("failed"), 2);
  EXPECT_EQ(operation.at("skipped"), 3);
  EXPECT_EQ(operation.at("retries"), 4);
  EXPECT_EQ(operation.at("timeouts"), 6);
  const Json& latency = operation.at("latency_ms");
  EXPECT_NEAR(latency.at("p50"), 50, 0.5);
  EXPECT_NEAR(latency.at("p95"), 95, 0.5);
  EXPECT_NEAR(latency.at("p99"), 99, 0.5);
  EXPECT_EQ(latency.at("max"), 100);
}

TEST(Json, ObservationsHaveThePromisedFields) {
  Report report = with_run();
  report.run->statements = {{.sql = "SELECT $1", .calls = 7, .work = {.server_ms = 3.5}}};
  report.run->catalog.indexes = {{.name = {"queue", "tasks_pkey"},
                                  .table = {"queue", "tasks"},
                                  .before = {100, 0.9},
                                  .after = {8192, 0.25}}};
  report.run->connection = {.connect_ms = 9.5, .round_trip_ms = 0.05};
  report.run->invariants = {{"none lost", 2}, {"none twice", 1}};
  report.not_checked = {{"autovacuum", "no privilege"}};
  report.trace = {.jobs = 10, .tasks = 40};

  const Json flat = written(report).flatten();
  const Json expected{{"/statements/0/sql", "SELECT $1"},
                      {"/statements/0/calls", 7},
                      {"/statements/0/total_ms", 3.5},
                      {"/indexes/0/name", "tasks_pkey"},
                      {"/indexes/0/table", "tasks"},
                      {"/indexes/0/bytes", 8192},
                      {"/indexes/0/density", 0.25},
                      {"/connection/connect_ms", 9.5},
                      {"/connection/round_trip_ms", 0.05},
                      {"/invariants/violations", 3},
                      {"/not_checked/0/rule", "autovacuum"},
                      {"/not_checked/0/reason", "no privilege"},
                      {"/trace/jobs", 10},
                      {"/trace/tasks", 40}};
  for (const auto& field : expected.items()) {
    EXPECT_EQ(flat.value(field.key(), Json()), field.value()) << field.key();
  }
}

TEST(Json, OnlyAFindingThatWasTriedHasAMetric) {
  Report report;
  report.findings = {{.rule = "missing-index",
                      .severity = Severity::warning,
                      .status = Status::verified,
                      .summary = "slow",
                      .apply = "CREATE;",
                      .undo = "DROP;",
                      .trial = Trial{.metric = "buffers", .before = 2200, .after = 52}},
                     {.rule = "remote-hosting"}};
  const Json findings = written(report).at("findings");
  const Json expected{{"rule", "missing-index"}, {"severity", "warning"}, {"status", "verified"},
                      {"summary", "slow"},       {"apply", "CREATE;"},    {"undo", "DROP;"},
                      {"metric", "buffers"},     {"before", 2200},        {"after", 52}};
  for (const auto& field : expected.items()) EXPECT_EQ(findings[0].at(field.key()), field.value());
  EXPECT_EQ(findings[1].at("status"), "predicted");
  EXPECT_EQ(findings[1].at("apply"), "");
  EXPECT_FALSE(findings[1].contains("metric"));
  EXPECT_FALSE(findings[1].contains("before"));
}

TEST(Json, WhatWasNotMeasuredIsNeverZero) {
  EXPECT_FALSE(written({}).contains("load"));
  Report report = with_run();
  report.run->operations.emplace_back();
  report.run->catalog.indexes.emplace_back();
  report.run->load.generator_cores = std::nan("");
  const Json json = written(report);
  EXPECT_TRUE(json.at("operations")[0].at("latency_ms").at("p99").is_null());
  EXPECT_TRUE(json.at("operations")[0].at("latency_ms").at("max").is_null());
  EXPECT_TRUE(json.at("indexes")[0].at("density").is_null());
  EXPECT_TRUE(json.at("load").at("generator_cores").is_null());
  for (const char* key : {"connection", "invariants", "trace"}) EXPECT_FALSE(json.contains(key));
}

TEST(Json, LeavesOutFunctionBodies) {
  Report report = with_run();
  report.run->catalog.functions = {{{"public", "f"}, "SELECT 'private words'"}};
  EXPECT_THAT(to_json(report), testing::Not(HasSubstr("private words")));
}

TEST(Json, KeepsAwkwardTextAndReplacesBrokenBytes) {
  using namespace std::string_literals;
  const std::string text = "\"\\\n\r\t\0\x1b\x7f é 漢 🙂"s;
  EXPECT_EQ(written({.command = text}).at("command"), text);
  EXPECT_EQ(written({.command = "caf\xE9\"x"}).at("command"), "caf\uFFFD\"x");
}

TEST(Json, ReadsAFileAsEditorsSaveIt) {
  const std::string text = "{\"format\": 1,\r\n \"command\": \"tune\", \"added_later\": [{}]}";
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : text) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& saved : {text, "\xEF\xBB\xBF" + text, little, big}) {
    EXPECT_EQ(
        report_from_json(read_small_file(tests::Folder().write("r.json", saved), 1000)).command,
        "tune");
  }
}

TEST(Json, RefusalsNameTheLineOrTheField) {
  EXPECT_THAT(refusal_of(""), HasSubstr("not JSON"));
  EXPECT_THAT(refusal_of("{\n\"format\": 1,\n oops}"), HasSubstr("line 3"));
  EXPECT_EQ(refusal_of("[]"), "top level: expected an object");
  EXPECT_THAT(refusal_of("{}"), HasSubstr("not a Headroom report"));
  EXPECT_THAT(refusal_of(R"({"format": 2})"), HasSubstr("needs a newer Headroom"));
  EXPECT_THAT(refusal_of(R"({"format": 4294967297})"), HasSubstr("out of range"));
  EXPECT_EQ(refusal_of(R"({"format": 1, "load": {}, "operations": [{}, {"ok": -1}]})"),
            "operations[1].ok: expected a whole number of zero or more");
  EXPECT_THAT(refusal_of(R"({"format": 1, "findings": [{"status": "maybe"}]})"),
              HasSubstr("findings[0].status: 'maybe'"));
}

TEST(Json, RefusesAPlanThatIsNestedWithoutEnd) {
  std::string text = R"({"format": 1, "combined": {"plan_before": )";
  for (int level = 0; level < 20'000; ++level) text += R"({"children":[)";
  for (int level = 0; level < 20'000; ++level) text += "]}";
  EXPECT_THAT(refusal_of(text + "}}"), HasSubstr("nested over"));
}

}  // namespace
}  // namespace headroom
