#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/statistics.h"
#include "model/plan.h"
#include "model/subject.h"

namespace headroom {

// docs/method.md defines these.
enum class Severity { critical, warning, note };
enum class Status { verified, predicted, refuted, inconclusive };

// Who can make the change.
enum class Actor { dba, configuration, authors };

// The enumerator's name, as in report.json.
std::string_view name_of(Severity severity);
std::string_view name_of(Status status);
std::string_view name_of(Actor actor);

// One run without the change and one with it, each on a fresh copy.
struct Pair {
  double before = 0;
  double after = 0;
};

// Something else that a change moved, for better or worse.
struct Effect {
  enum class Unit { count, bytes, ms };
  std::string what;  // "WAL for each operation"
  Unit unit = Unit::count;
  Estimate before;
  Estimate after;
};

// The measurement behind a status. For every metric, lower is better.
struct Trial {
  std::string metric;  // "buffers for each claim"
  Effect::Unit unit = Effect::Unit::count;
  double before = 0;  // means over the pairs
  double after = 0;
  std::vector<Pair> pairs;
  std::string baseline;  // what both arms had: empty for the store as given
  std::string reason;    // one sentence on why it has its status
  std::vector<Effect> effects;
  std::optional<PlanNode> plan_before;
  std::optional<PlanNode> plan_after;
  std::string statement;             // the Statement::sql that those plans are of
  std::optional<Pair> statement_ms;  // the server's time for one call of it

  // The share of `before` that the change removed; negative where it made things worse.
  double gain() const { return before > 0 ? 1 - after / before : 0; }
};

struct Curve {
  struct Point {
    double x = 0;
    double y = 0;
  };
  std::string x_label;
  std::string y_label;
  std::vector<Point> points;  // by ascending x
};

// A small table of text that supports a finding.
struct Grid {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

// Text to paste somewhere other than apply.sql: a connection string, a crontab.
struct Snippet {
  std::string where;
  std::string text;
  std::string client;  // the library that it is for, if only one; not stored
};

// A class of statements that a finding is about.
struct Blamed {
  std::string sql;  // its Statement::sql
  // The share of its time that the fix saves: measured where that was tried, or else predicted.
  // Where there is no fix, 1.
  double relief = 0;
};

struct Finding {
  std::string rule;
  Severity severity = Severity::note;
  Status status = Status::predicted;
  Actor actor = Actor::dba;
  Subject subject;
  std::string question;               // the admin's question that it answers, where it answers one
  std::string summary;                // one sentence: what is wrong, or the answer
  std::string action;                 // one sentence: what to do; empty where nothing is to be done
  std::vector<std::string> evidence;  // measured facts, a sentence each
  std::vector<std::string> caveats;   // costs and risks that a trial cannot show
  std::string apply;                  // SQL; empty where the change is not SQL
  std::string undo;
  std::string lock;
  bool in_apply_sql = false;
  bool in_review_sql = false;
  std::string risk;              // why it is in review.sql
  std::string risk_query;        // SQL for production that would settle that
  std::string left_out_because;  // for verified SQL that neither file holds
  bool in_rewrites = false;  // it is a verified rewrite, with its files and its note in rewrites/
  std::optional<Trial> trial;
  std::optional<Curve> curve;
  std::vector<Grid> grids;
  std::vector<Snippet> snippets;
  std::vector<Blamed> statements;     // costliest first
  std::optional<double> saved_share;  // their relief, as a share of the load's time

  std::string basis;      // of a finding on a live store: what the prediction rests on
  std::string caused_by;  // "RULE: SUBJECT" of the finding that this one is a symptom of
  // Of the statement at fault, where that is in one of the user's files.
  std::optional<std::string> file;
  std::optional<int> line;
  std::optional<std::string> waived_because;

  bool is_handed_over() const { return in_apply_sql || in_review_sql; }
};

}  // namespace headroom
