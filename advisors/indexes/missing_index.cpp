#include <cmath>

#include <fmt/core.h>

#include "advisors/indexes/candidates.h"
#include "advisors/indexes/facts.h"
#include "advisors/logs/forms.h"
#include "advisors/routines.h"
#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

using namespace indexes;

constexpr std::size_t kMostOptions = 16;
constexpr double kLeastLoadShare = 0.01;

struct Suspect {
  Need need;
  std::vector<Fix> candidates;
  double load_share = 0;
  bool settled = false;  // an earlier proposal stands for it
};

// The share of its statement's work that the need accounts for.
double waste_share(const Need& need) {
  const Statement& statement = *need.statement;
  if (never_finished(statement)) return 1;
  return std::min(1.0, ratio(need.waste, ratio(statement.work.buffers, statement.calls)));
}

// Rows cost time that buffers do not show, so the larger of the two shares counts.
double load_share_of(const Need& need, const Run& run) {
  const Statement& statement = *need.statement;
  if (never_finished(statement)) return 1;
  return waste_share(need) *
         std::max(run.share_of_work(statement), ratio(statement.total_ms(), run.total_ms()));
}

// Low where the index would only cover the statement, which leaves it the same rows to handle, or
// where the rows that it throws away may fail a test that no key of ours holds.
double relief_of(const Need& need) {
  constexpr double kSomeRelief = 0.4;
  const bool has_other_test =
      std::ranges::count(need.access->filters, Comparison::other, &Filter::comparison) > 0;
  const bool is_unexplained = has_other_test && need.choices.empty() && need.reading &&
                              need.reading->rows_removed > 10 * need.reading->rows_kept;
  return !need.reads_too_many_rows() || is_unexplained ? kSomeRelief * waste_share(need) : 1;
}

// Foreign keys and invalid indexes have rules of their own.
bool belongs_to_another_rule(const Need& need, const Catalog& catalog) {
  const auto is_enforced = [&](const ForeignKey& key) {
    return enforces(*need.statement, key, catalog);
  };
  const auto can_be_repaired = [&](const Index& index) {
    return !index.valid && !index.unique && would_meet(layout_of(index), need);
  };
  return std::ranges::any_of(catalog.foreign_keys, is_enforced) ||
         (need.table->partitions.empty() && std::ranges::any_of(catalog.indexes, can_be_repaired));
}

// A foreign key's index is about to be tried. What it leaves undone shows in the next run.
void leave_to_foreign_keys(Need& need, const Advice& foreign_keys) {
  for (const Proposal& proposal : foreign_keys.proposals) {
    const auto& index = std::get<CreateIndex>(proposal.options.front().change.front());
    if (proposal.load_share < limits::kWarningShare || index.table != need.table->name) continue;
    const auto is_helped = [&](const Lookup& lookup) {
      return has_key(lookup.equal, index.keys.front());
    };
    std::erase_if(need.lookups, is_helped);
    if (need.to_cover && is_helped(*need.to_cover)) need.to_cover.reset();
  }
}

// Takes out the candidates that need an extension which the server lacks, and says so.
void leave_unbuildable(Suspect& suspect, const Catalog& catalog, std::vector<NotChecked>& gaps) {
  const auto is_unbuildable = [&](const CreateIndex& index) {
    if (index.extension.empty() || catalog.extensions.contains(index.extension)) return false;
    add_once(gaps, {.reason = fmt::format(
                        "An index on {} may help {}, but needs the extension {}, which this server "
                        "lacks. Its package is postgresql-contrib.",
                        describe({index.table, index.keys}), cited(*suspect.need.statement),
                        index.extension)});
    return true;
  };
  std::erase_if(suspect.candidates,
                [&](const Fix& fix) { return std::ranges::any_of(fix.indexes, is_unbuildable); });
}

std::vector<Suspect> suspects_in(const Run& run, std::vector<NotChecked>& gaps) {
  const Advice foreign_keys = kUnindexedForeignKey.in_run(run);
  std::vector<Suspect> suspects;
  for (const Statement& statement : run.statements) {
    for (Need& need : needs_of(statement, run)) {
      if (belongs_to_another_rule(need, run.catalog)) continue;
      leave_to_foreign_keys(need, foreign_keys);
      Suspect suspect{need, candidates_for(need, run), load_share_of(need, run)};
      leave_unbuildable(suspect, run.catalog, gaps);
      if (!suspect.candidates.empty()) suspects.push_back(std::move(suspect));
    }
  }
  std::ranges::stable_sort(suspects, std::greater{}, &Suspect::load_share);
  return suspects;
}

// It does for the suspect what the suspect's own likeliest candidate would.
bool meets(const Fix& fix, const Suspect& suspect) {
  Need likeliest = suspect.need;
  if (likeliest.reading && likeliest.lookups.size() > 1) likeliest.lookups.resize(1);
  return fix == suspect.candidates.front() ||
         std::ranges::any_of(
             fix.indexes, [&](const CreateIndex& index) { return would_meet(index, likeliest); });
}

// One index for several statements costs writers less than one for each, so it goes first.
std::vector<Fix> ranked_candidates(const Suspect& suspect, const std::vector<Suspect>& all) {
  std::vector<const Suspect*> neighbours;
  for (const Suspect& other : all) {
    if (other.need.table == suspect.need.table) neighbours.push_back(&other);
  }
  const auto others_helped = [&](const Fix& fix) {
    double load_share = 0;
    for (const Suspect* other : neighbours) {
      if (other != &suspect && !other->settled && meets(fix, *other))
        load_share += other->load_share;
    }
    return load_share;
  };
  std::vector<Fix> ranked = suspect.candidates;
  Fix best = ranked.front();
  double most = others_helped(best);
  for (const Suspect* other : neighbours) {
    for (const Fix& fix : other->candidates) {
      if (fix == best || fix.spares_writers || !meets(fix, suspect)) continue;
      if (const double helped = others_helped(fix); helped > most + kLeastLoadShare) {
        best = fix;
        most = helped;
      }
    }
  }
  std::erase(ranked, best);
  ranked.insert(ranked.begin(), best);
  return ranked;
}

// Each table of a join alone, and then all together: some plans pay only with both sides indexed.
// A trial that cannot rehearse takes the first few, so each kind has its likeliest among those.
std::vector<Fix> fixes_for(const std::vector<Suspect*>& group, const std::vector<Suspect>& all) {
  const std::vector<Fix> first = ranked_candidates(*group.front(), all);
  std::vector<Fix> likely;
  std::vector<Fix> rest;
  Fix together = first.front();
  for (std::size_t i = 1; i < group.size(); ++i) {
    if (meets(first.front(), *group[i])) continue;
    const std::vector<Fix> own = ranked_candidates(*group[i], all);
    if (likely.empty()) likely.push_back(own.front());
    add_all(together.indexes, own.front().indexes);
    if (group[i]->need.reading) add_all(rest, own);
  }
  if (together != first.front()) likely.push_back(together);

  std::vector<Fix> fixes;
  for (const Fix& fix : first) {
    if (fixes.size() + likely.size() < limits::kOptionsTried) fixes.push_back(fix);
  }
  add_all(fixes, likely);
  add_all(fixes, first);
  add_all(fixes, rest);
  // The rows of one table may be found through another only by an index that is not its likeliest.
  for (const Fix& fix : first) {
    if (together == first.front() || !group.front()->need.reading) break;
    Fix joined = fix;
    for (const CreateIndex& index : together.indexes) {
      if (!contains(first.front().indexes, index)) add_once(joined.indexes, index);
    }
    add_once(fixes, joined);
  }
  fixes.resize(std::min(fixes.size(), kMostOptions));
  return fixes;
}

std::string summary_of(const Need& need, const std::string& unit) {
  const Statement& statement = *need.statement;
  const std::string table = need.table->name.label();
  if (never_finished(statement)) {
    return fmt::format("{} times out on every try, and no index on {} fits it.", cited(statement),
                       table);
  }
  const bool sorted = !need.lookups.empty() && need.lookups.front().sorted;
  const std::string_view fit = sorted ? "fits its filter and order" : "fits its filter";
  return fmt::format("{} reads {} {} per call, because no index on {} {}.", cited(statement),
                     format_number(std::round(ratio(statement.work.buffers, statement.calls))),
                     unit, table,
                     need.reads_too_many_rows() ? fit : "holds all the columns that it reads");
}

void add_evidence(const Need& need, const Run& run, std::vector<std::string>& evidence) {
  const Statement& statement = *need.statement;
  add_once(
      evidence,
      never_finished(statement)
          ? fmt::format("{} timed out {} and never finished.", cited(statement),
                        format_count(count_of(statement.errors, FailureKind::timeout), "time"))
          : fmt::format("{0} ran {1}, for {2} of the load's {5}; {5} per call: {3}; rows: {4}.",
                        cited(statement), format_count(statement.calls, "time"),
                        format_share(run.share_of_work(statement)),
                        format_number(ratio(statement.work.buffers, statement.calls)),
                        format_number(ratio(statement.work.rows, statement.calls)),
                        run.server.work_unit));
  if (statement.plan &&
      statement.plan->rows_locked > 10 * (ratio(statement.work.rows, statement.calls) + 10)) {
    add_once(evidence,
             fmt::format(
                 "One call of {} locks the {} rows that it passes, and their writers wait for it.",
                 cited(statement), format_number(*statement.plan->rows_locked)));
  }
  if (const std::string origin = origin_of(statement, run.catalog); !origin.empty())
    add_once(evidence, fmt::format("{} runs in {}.", cited(statement), origin));
  if (!need.reading) return;
  const Reading& reading = *need.reading;
  const bool by_index = !reading.whole && !reading.indexes.empty();
  add_once(
      evidence,
      fmt::format(
          "In one call of {}, {} read {} of the {} rows of {}, and "
          "filtered out {}{}.",
          cited(statement), by_index ? "a scan of " + joined(reading.indexes) : "a scan",
          format_number(reading.rows_kept + reading.rows_removed),
          format_number(std::max(rows_of(*need.table), reading.rows_kept + reading.rows_removed)),
          need.table->name.label(), format_number(reading.rows_removed),
          reading.is_dropped_later() ? "; later steps kept " + format_number(reading.rows_used)
                                     : ""));
}

std::vector<std::string> caveats_of(const CreateIndex& index, const Run& run) {
  const Table& table = *run.catalog.find_table(index.table);
  std::vector caveats{write_cost(table)};
  for (const std::string& column : heap_only_columns(table, run)) {
    if (!contains(columns_of(index), column) &&
        !names_column(joined(expressions_of(index)), column))
      continue;
    caveats.push_back(fmt::format(
        "Updates of {}.{} can be heap-only today. They cannot once an index names that column.",
        table.name.label(), column));
  }
  if (!index.predicate.empty()) {
    caveats.emplace_back(
        "A partial index serves only statements that have its condition as a literal, not those "
        "that pass the value as a parameter.");
  }
  for (const Column* column : unbounded_columns(index, table)) {
    if (!traits_of(run.server.dialect).index_methods) break;
    caveats.push_back(fmt::format(
        "A write then fails if {} takes over 2,700 bytes when compressed.", column->name));
  }
  if (index.method == "brin") {
    caveats.emplace_back(
        "BRIN helps only while the rows lie in the column's order. Deletes and updates end that, "
        "as new rows then fill the gaps.");
  }
  if (index.method == "gin")
    caveats.emplace_back(
        "GIN adds an entry for each part of a value, so large values cost writers more.");
  if (!index.extension.empty())
    caveats.push_back(fmt::format("It needs the extension {}, from the package postgresql-contrib.",
                                  index.extension));
  return caveats;
}

// An old index may be dropped by one proposal only, and goes in `claimed`.
Option option_for(const Fix& fix, const Run& run, std::vector<Relation> taken,
                  std::vector<Relation>& claimed) {
  std::vector<Option> parts;
  for (const CreateIndex& index : fix.indexes) {
    std::vector<const Index*> replaced = superseded_by(index, run.catalog);
    std::erase_if(replaced, [&](const Index* old) { return contains(taken, old->name); });
    for (const Index* old : replaced) {
      claimed.push_back(old->name);
      taken.push_back(old->name);
    }
    Option& part = parts.emplace_back(
        Option{.change = {index},
               .subject = {About::new_index, describe(index), index.table.label()},
               .caveats = caveats_of(index, run),
               .spares_writers = fix.spares_writers});
    add_all(part.change, drop_all(replaced));
    part.action = replaced.empty() ? fmt::format("Create an index on {}.", part.subject.name)
                                   : fmt::format("Replace {} with an index on {}.",
                                                 names_of(replaced), part.subject.name);
  }
  return combined(std::move(parts));
}

class Proposer {
 public:
  Proposer(const Run& run, std::vector<NotChecked>& gaps)
      : run_(run), candidates_(suspects_in(run, gaps)) {}

  std::vector<Proposal> all() {
    std::vector<Proposal> proposals;
    for (Suspect& suspect : candidates_) {
      if (suspect.settled || (run_.live && shares_a_fixed_statement(suspect))) continue;
      proposals.push_back(propose(suspect));
    }
    // Small faults add up.
    double small = 0;
    for (const Proposal& one : proposals)
      small += one.load_share < limits::kWarningShare ? one.load_share : 0;
    if (small < limits::kWarningShare)
      std::erase_if(proposals,
                    [](const Proposal& one) { return one.load_share < kLeastLoadShare; });
    return proposals;
  }

 private:
  // Without a plan, a statement's work is only guessed among its tables. Once one of them has an
  // index on the way, a later look must show what is left.
  bool shares_a_fixed_statement(const Suspect& suspect) const {
    return std::ranges::any_of(candidates_, [&](const Suspect& other) {
      return other.settled && other.need.statement == suspect.need.statement;
    });
  }

  Proposal propose(const Suspect& worst) {
    std::vector<Suspect*> group;
    for (Suspect& suspect : candidates_) {
      if (!suspect.settled && suspect.need.statement == worst.need.statement) {
        group.push_back(&suspect);
      }
    }
    const std::vector<Fix> fixes = fixes_for(group, candidates_);
    for (Suspect& suspect : candidates_) {
      if (!suspect.settled && meets(fixes.front(), suspect)) add_once(group, &suspect);
    }

    Proposal proposal = make_proposal(group);
    std::vector<Relation> claimed;
    for (const Fix& fix : fixes) {
      proposal.options.push_back(option_for(fix, run_, replaced_, claimed));
    }
    add_all(replaced_, claimed);
    adopt(proposal.options.front(), proposal.finding);
    for (const CreateIndex& index : fixes.front().indexes) {
      for (const Statement* writer :
           writers_of(run_, index.table, {Write::insert, Write::update, Write::remove})) {
        if (!contains(proposal.aim.statements, writer->sql))
          add_once(proposal.aim.writers, writer->sql);
      }
    }
    return proposal;
  }

  Proposal make_proposal(const std::vector<Suspect*>& group) {
    const Need& worst = group.front()->need;
    Proposal proposal;
    std::vector<const Statement*> statements;
    std::vector<std::pair<const Statement*, const Table*>> counted;
    for (Suspect* suspect : group) {
      const Need& need = suspect->need;
      // Two mentions of one table in a statement share one measurement.
      if (!contains(counted, {need.statement, need.table}))
        proposal.load_share += suspect->load_share;
      counted.emplace_back(need.statement, need.table);
      add_once(statements, need.statement);
      add_evidence(need, run_, proposal.finding.evidence);
      suspect->settled = true;
    }
    proposal.load_share = std::min(proposal.load_share, 1.0);
    proposal.aim = aim_at(statements);
    proposal.aim.per_statement = true;
    proposal.relief = relief_of(worst);
    proposal.finding.summary = summary_of(worst, run_.server.work_unit);
    if (proposal.load_share >= limits::kWarningShare) proposal.finding.severity = Severity::warning;
    if (never_finished(*worst.statement)) {
      proposal.finding.severity = Severity::critical;
      proposal.aim.metric = Metric::failures;
      proposal.aim.per_statement = false;
    }
    proposal.summary_if_refuted =
        fmt::format("None of the indexes tried on {} is worth adding for {}.",
                    worst.table->name.label(), cited(*worst.statement));
    return proposal;
  }

  const Run& run_;
  std::vector<Suspect> candidates_;
  std::vector<Relation> replaced_;
};

Advice missing_index(const Run& run) {
  Advice advice;
  advice.proposals = Proposer(run, advice.not_checked).all();
  for (const Statement& statement : run.statements) {
    if (statement.shape || statement.work.buffers <= 0) continue;
    advice.not_checked.push_back(
        {.reason = fmt::format("{} could not be parsed; it did {} of the load's work.",
                               cited(statement), format_share(run.share_of_work(statement)))});
  }
  return advice;
}

}  // namespace

const Rule kMissingIndex{
    .id = "missing-index",
    .needs = {Evidence::catalog, Evidence::statements, Evidence::nested_statements, Evidence::plans,
              Evidence::writes, Evidence::column_statistics, Evidence::index_definitions},
    .in_run = missing_index,
    .in_log = logs::missing_index,
    .log_order = 6,
    .on_engines = {{Dialect::sqlserver,
                    sqlserver::missing_index,
                    {Evidence::wanted_indexes, Evidence::statements},
                    "The optimiser has wanted no index that would save much."}},
    .ruled_out = "No statement reads far more than it needs because an index is missing.",
    .fix = Rule::Fix::adds_index,
    .may_explain_cost = true,
    .wastes_reads = true,
    .predicts_relief = true};

}  // namespace headroom::advisors
