#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "db/migration.h"
#include "sql/mask.h"
#include "sql/quote.h"
#include "sql/tokens.h"
#include "trials/gate/blocks.h"
#include "trials/gate/safe_form/atomicity.h"
#include "trials/gate/safe_form/same_rows.h"
#include "trials/gate/schema_change.h"

namespace headroom::gate {
namespace {

constexpr std::size_t kMostOfferedWhole = 30;  // statements of one file

// A migration with each step that blocks in its safe form, and no transaction around those.
class Rewrite {
 public:
  Rewrite(const CheckContext& context, const Rehearsal& rehearsal)
      : context_(context),
        dialect_(context.request.migration.dialect),
        steps_(rehearsal.quiet.steps) {
    form_.migration.dialect = dialect_;
    for (const Block& block : rehearsal.blocking.blocks)
      plan(block, rehearsal.safe_forms.at(block.step));
    for (const Stall& stall : rehearsal.stalls) plan(stall);
    for (std::size_t at = 0; at < steps_.size(); ++at) add(at);
  }

  const OtherForm& form() const { return form_; }
  // Why a step's transaction stays as it is; empty where nothing says that it must.
  std::string refusal(std::size_t step) const {
    return refusals_.contains(step) ? refusals_.at(step) : "";
  }
  const std::string& advice(std::size_t step) const { return advice_.at(step); }
  bool fixes(std::size_t step) const { return fixed_.contains(step); }
  bool replaces(std::size_t step) const { return replaced_.contains(step); }
  bool fixes_any() const { return !fixed_.empty(); }

  // We see a tool's statements, but not the values that it binds or the rows that it copies.
  bool can_be_run() const {
    return context_.request.migration.command.empty() ||
           std::ranges::none_of(
               form_.migration.statements, [&](const MigrationStatement& statement) {
                 const std::vector<Token> tokens = scan(statement.sql, dialect_);
                 return token_at(tokens, 0).is("copy") ||
                        std::ranges::count(tokens, Token::Kind::parameter, &Token::kind) > 0;
               });
  }

  // SQL that has lost a password or a value must not be taken for the migration.
  bool can_be_shown() const {
    return std::ranges::all_of(
        form_.migration.statements, [&](const MigrationStatement& statement) {
          const bool has_literals =
              std::ranges::any_of(scan(statement.sql, dialect_), &Token::is_literal);
          if (without_secrets(statement.sql, dialect_) != statement.sql) return false;
          return !has_literals ||
                 shown_sql(statement.sql, statement.file, dialect_) == statement.sql;
        });
  }

  // In place of the step's file where that is short, or else of the step.
  std::string sql_for(std::size_t at) const {
    const MigrationStep& step = steps_[at];
    const bool whole = is_offered_whole(at);
    return sql_of([&](const MigrationStatement& statement) {
      return statement.file == step.file && (whole || statement.line == step.line);
    });
  }

  bool is_offered_whole(std::size_t at) const {
    return !steps_[at].file.empty() && can_be_shown() &&
           std::ranges::count(form_.migration.statements, steps_[at].file,
                              &MigrationStatement::file) <= std::ptrdiff_t{kMostOfferedWhole};
  }

  std::string sql_of(const std::function<bool(const MigrationStatement&)>& is_wanted) const {
    std::string sql;
    for (const MigrationStatement& statement : form_.migration.statements) {
      if (!is_wanted(statement)) continue;
      // A semicolon must not end up in a comment.
      const std::vector<Token> tokens = scan(statement.sql, dialect_);
      const std::string text = without_secrets(text_of(tokens), dialect_);
      sql += (needs_escapes(text) ? without_controls(text, dialect_) : text) + ";\n";
      if (statement.copy_data) sql += *statement.copy_data + "\\.\n";
    }
    return sql;
  }

 private:
  // Line breaks alone are harmless, and a function's body stays readable with them.
  static bool needs_escapes(std::string_view sql) {
    return std::ranges::any_of(sql, [](unsigned char letter) {
      return std::iscntrl(letter) != 0 && std::isspace(letter) == 0;
    });
  }

  std::string why_whole(std::size_t at, const std::optional<db::SafeForm>& form) const {
    const int transaction = steps_[at].transaction;
    const bool is_alone = std::ranges::count(steps_, transaction, &MigrationStep::transaction) == 1;
    if (is_alone && (!form || form->statements.size() == 1)) return "";
    for (const MigrationStep& step : steps_) {
      if (step.transaction != transaction) continue;
      const std::string why = why_atomic(step.sql, context_.baseline.catalog);
      if (!why.empty()) return place_of(step) + " " + why;
    }
    return "";
  }

  void plan(const Block& block, const std::optional<db::SafeForm>& form) {
    const MigrationStep& step = steps_[block.step];
    std::vector<std::string> advice;
    const std::string why = why_whole(block.step, form);
    if (block.locked_at != block.step) {
      advice.emplace_back("Commit before this statement, so that the earlier lock is let go.");
    }
    if (form) advice.push_back(form->advice);
    if (!why.empty()) {
      refusals_[block.step] = why + ", and splitting its transaction could change what it does";
      if (!advice.empty())
        advice.insert(advice.begin(), "Make sure that no step needs to be atomic.");
    } else if (form ? !form->statements.empty() : !advice.empty()) {
      fixed_.insert(block.step);
      dissolved_.insert(step.transaction);
      form_.rewritten.insert(step.transaction);
      if (form) replaced_[block.step] = form->statements;
      if (form) form_.writes_rows |= form->writes_rows;
    }
    advice_[block.step] =
        advice.empty() ? "Take the lock in a short transaction, and do the long work outside "
                         "it, in batches that each commit."
                       : joined(advice, " ");
  }

  void plan(const Stall& stall) {
    const Duration timeout = from_ms(context_.request.limits.stall_ms / 4);
    const auto probes = context_.store.migration_probes();
    const std::string set = probes ? probes->set_lock_timeout(timeout) : "";
    if (!stall.waited_for_lock) {
      advice_[stall.step] = "Do less in the transaction that holds the lock, or raise --max-stall.";
      return;
    }
    advice_[stall.step] =
        "Set a lock timeout, so that the migration gives way to the load, and run it again until "
        "it succeeds.";
    if (set.empty()) return;
    replaced_[stall.step] = {set, steps_[stall.step].sql};
    fixed_.insert(stall.step);
    form_.rewritten.insert(steps_[stall.step].transaction);
  }

  // What a statement becomes once its transaction is gone.
  std::vector<std::string> on_its_own(const std::string& sql) const {
    const std::vector<Token> tokens = scan(sql, dialect_);
    if (controls_transaction(sql, dialect_)) return {};
    if (token_at(tokens, 0).is("set") && token_at(tokens, 1).is("local")) {
      return {"SET " + std::string(text_of(Tokens(tokens).subspan(2)))};
    }
    return {sql};
  }

  void add(std::size_t at) {
    const MigrationStep& step = steps_[at];
    const std::vector<MigrationStatement>& original = context_.request.migration.statements;
    if (step.failure) return;
    for (const std::string& sql : replaced_.contains(at)                  ? replaced_.at(at)
                                  : dissolved_.contains(step.transaction) ? on_its_own(step.sql)
                                                                          : std::vector{step.sql}) {
      form_.migration.statements.push_back(
          {step.file, step.line, sql,
           at < original.size() ? original[at].copy_data : std::nullopt});
      form_.origins.push_back(step.transaction);
    }
  }

  const CheckContext& context_;
  Dialect dialect_;
  const std::vector<MigrationStep>& steps_;
  std::map<std::size_t, std::string> advice_;
  std::map<std::size_t, std::vector<std::string>> replaced_;
  std::set<std::size_t> fixed_;
  std::set<int> dissolved_;  // transactions
  std::map<std::size_t, std::string> refusals_;
  OtherForm form_;
};

// Why the safe form will not do in place of `step`; empty where it will.
std::string objection_to(const Rehearsal& trial, const Rehearsal& original, std::size_t at) {
  const MigrationStep& step = original.quiet.steps[at];
  for (const Applied* applied : {&trial.quiet, trial.loaded ? &trial.loaded->applied : nullptr}) {
    if (!applied || applied->ending == Applied::Ending::done || gave_way(*applied)) continue;
    const std::optional<Failure>& failure = applied->steps[applied->stopped_at].failure;
    return applied->ending == Applied::Ending::rejected ? "it failed: " + failure->message
                                                        : "it did not end in time";
  }
  const auto upsets_load = [](const Rehearsal& one) {
    return std::ranges::any_of(one.loaded->failures, &LoadFailure::is_about_schema);
  };
  if (upsets_load(trial) && !upsets_load(original)) return "the load failed between its steps";
  const bool still_blocks = std::ranges::any_of(trial.quiet.steps, [&](const MigrationStep& other) {
    return other.blocks && other.file == step.file && other.line == step.line;
  });
  return still_blocks ? "it also blocks" : "";
}

// The names that the server makes up for indexes and constraints are not always those that we do.
std::multiset<std::string> without_made_up_names(const db::SchemaObjects& objects) {
  std::multiset<std::string> all;
  const auto from = [](const std::string& text, const char* word) {
    const std::size_t at = text.find(word);
    return at == std::string::npos ? text : text.substr(at);
  };
  for (const auto& [name, definition] : objects) {
    if (name.starts_with("index ")) {
      all.insert((definition.starts_with("CREATE UNIQUE") ? "unique" : "") +
                 from(definition, " ON "));
    } else {
      all.insert((name.starts_with("constraint ") ? from(name, " on ") : name) + " " + definition);
    }
  }
  return all;
}

// What came of trying the safe form.
struct FormTrial {
  Rehearsal rehearsal;
  std::vector<std::string> differences;  // in the schema
  RowVerdict outcome;
};

FormTrial try_form(const CheckContext& context, const Rehearsal& original, const OtherForm& form,
                   const TableUses& uses) {
  context.runner.progress().step("Trying the safe form");
  FormTrial trial{rehearse(context, form.migration, uses, false)};
  if (!trial.rehearsal.loaded) {
    trial.outcome.words = "it did not run to its end";
    return trial;
  }
  const db::SchemaObjects wanted = schema_of(*original.migrated);
  const db::SchemaObjects found = schema_of(*trial.rehearsal.migrated);
  trial.differences = differences_between(wanted, found, form.migration.dialect);
  if (without_made_up_names(wanted) != without_made_up_names(found)) {
    trial.outcome.words =
        "it ends in another schema: " + shortened(joined(trial.differences, "; "), 400);
  } else {
    trial.outcome = compare_rows(context, original.quiet.steps, form);
  }
  return trial;
}

void add_trial(const FormTrial& tried, Finding& finding) {
  const auto& [trial, differences, outcome] = tried;
  const char* schema = differences.empty() ? " It ends in the same schema." : "";
  const auto blocker = std::ranges::find_if(trial.quiet.steps, &MigrationStep::blocks);
  if (blocker == trial.quiet.steps.end()) {
    finding.evidence.push_back(fmt::format(
        "The safe form was tried on a copy, and does not block: the load's longest wait was {}.{}",
        format_ms(trial.loaded->stall_ms), schema));
  } else {
    finding.action += fmt::format(" That is not enough: {} still blocks.", place_of(*blocker));
    finding.evidence.push_back(
        fmt::format("The safe form was tried on a copy, and fixes this statement, but not {}.{}",
                    place_of(*blocker), schema));
  }
  finding.evidence.push_back(outcome.words);
  if (!differences.empty()) {
    finding.caveats.push_back("The safe form gives other names to indexes or constraints: " +
                              shortened(joined(differences, "; "), 400));
  }
}

// Empty where nothing stands against the safe form of this step.
std::string why_not_offered(const std::optional<FormTrial>& trial, const Rehearsal& original,
                            std::size_t step) {
  if (!trial) return "we could not try one, as the command binds values that we do not keep";
  std::string objection = objection_to(trial->rehearsal, original, step);
  if (objection.empty() && !trial->outcome.agree) objection = trial->outcome.words;
  return objection.empty() ? "" : "we tried one, but " + objection;
}

}  // namespace

void offer_safe_forms(const CheckContext& context, const Rehearsal& rehearsal,
                      const TableUses& uses, std::map<std::size_t, Finding>& findings) {
  const Rewrite rewrite(context, rehearsal);
  std::optional<FormTrial> trial;
  if (rewrite.fixes_any() && rewrite.can_be_run()) {
    trial = try_form(context, rehearsal, rewrite.form(), uses);
  }
  bool all_pass =
      trial && std::ranges::none_of(trial->rehearsal.quiet.steps, &MigrationStep::blocks);
  for (auto& [step, finding] : findings) {
    finding.action = rewrite.advice(step);
    const std::string why =
        rewrite.fixes(step) ? why_not_offered(trial, rehearsal, step) : rewrite.refusal(step);
    if (!why.empty()) {
      finding.action = fmt::format("No safe form is offered: {}. {}", why, finding.action);
      all_pass = false;
      continue;
    }
    if (!rewrite.fixes(step)) continue;
    if (!rewrite.is_offered_whole(step) && !rewrite.replaces(step)) continue;
    finding.apply = rewrite.sql_for(step);
    finding.caveats.push_back(fmt::format(
        "The safe form takes the place of {}, and must not be wrapped in a transaction. "
        "If it fails, its earlier statements stay done.",
        rewrite.is_offered_whole(step) ? "the whole file" : "this statement"));
    if (const Convention* tool = context.request.migration.convention;
        tool && !tool->how_to_opt_out.empty()) {
      finding.action += fmt::format(" With {}, {}.", tool->name, tool->how_to_opt_out);
    }
    add_trial(*trial, finding);
  }
  if (all_pass && rewrite.can_be_shown())
    context.gate.safe_sql = rewrite.sql_of([](const MigrationStatement&) { return true; });
}

}  // namespace headroom::gate
