#include "trials/search/round.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/effort.h"
#include "model/caveats.h"
#include "model/limits.h"
#include "sql/abridge.h"
#include "trials/search/shortlist.h"

namespace headroom::trials {

// One option after its first run.
struct Screened {
  std::size_t option = 0;
  Treatment treatment;
  Sample sample;
  Comparison comparison;
  double score = 0;  // lower is better
};

namespace {

constexpr std::size_t kPairs = limits::kPairs;

double score_of(const Aim& aim, const Sample& before, const Screened& tried) {
  const Comparison& pair = tried.comparison;
  if (!pair.metric) return HUGE_VAL;
  const bool is_refuted = judge(aim, {before}, {tried.sample}).status == Status::refuted;
  const bool is_no_faster =
      aim.metric == Metric::buffers && aim.per_statement && pair.time_gain() < limits::kLeastGain;
  const double left = aim.metric == Metric::buffers
                          ? pair.aimed_buffers.after + pair.buffers_added()
                          : pair.metric->after;
  // Any option that could be verified ranks above all that cannot.
  constexpr double kPenalty = 1e6;
  return is_refuted     ? kPenalty * kPenalty * (1 + left)
         : is_no_faster ? kPenalty * (1 + left)
                        : left;
}

void score(Screened& tried, const Aim& aim, const Sample& before) {
  tried.comparison = compare(aim, before, tried.sample);
  tried.score = score_of(aim, before, tried);
}

// A change can spare the server rows, sorts or compiling, and no buffers.
bool gains_only_time(const Aim& aim, const std::vector<Screened>& tried) {
  const auto saves_time = [](const Screened& one) {
    return one.comparison.metric && one.comparison.time_gain() >= limits::kLeastTimeGain;
  };
  const auto saves_buffers = [](const Screened& one) {
    return one.comparison.gain() >= limits::kLeastGain;
  };
  return aim.metric == Metric::buffers && aim.per_statement &&
         std::ranges::any_of(tried, saves_time) && std::ranges::none_of(tried, saves_buffers);
}

// The earliest, and so the mildest, of those that do about as well as the best.
const Screened& best_of(const std::vector<Screened>& tried) {
  constexpr double kAboutAsWell = 1.05;
  const double best = std::ranges::min(tried, {}, &Screened::score).score;
  return *std::ranges::find_if(
      tried, [&](const Screened& one) { return one.score <= best * kAboutAsWell; });
}

std::optional<Curve> curve_of(const Proposal& proposal, const std::vector<Screened>& tried) {
  if (proposal.sweep.empty()) return std::nullopt;
  Curve curve{.x_label = proposal.sweep, .y_label = metric_name(proposal.aim)};
  for (const Screened& one : tried) {
    const std::optional<Pair>& metric = one.comparison.metric;
    if (!metric || !proposal.options[one.option].x) continue;
    if (curve.points.empty() && proposal.current_x)
      curve.points.push_back({*proposal.current_x, metric->before});
    curve.points.push_back({*proposal.options[one.option].x, metric->after});
  }
  std::ranges::sort(curve.points, {}, &Curve::Point::x);
  return curve.points.size() > 1 ? std::optional(curve) : std::nullopt;
}

void hold_to_results(Candidate& candidate) {
  const std::optional<Sameness>& sameness = candidate.sameness;
  if (!sameness || sameness->kind == Sameness::Kind::same) return;
  const bool differs = sameness->kind == Sameness::Kind::differs;
  if (!differs && !candidate.is_verified()) return;
  candidate.verdict->status = differs ? Status::refuted : Status::inconclusive;
  candidate.verdict->trial.reason = sameness->words;
}

std::string title_of(const Candidate& candidate) {
  const Proposal& proposal = candidate.proposal;
  const std::string& chosen = proposal.options[candidate.chosen].subject.name;
  return fmt::format("{} on {}", proposal.finding.rule,
                     chosen.empty() ? proposal.finding.subject.name : chosen);
}

}  // namespace

void Round::try_all(std::vector<Candidate*> candidates) {
  // What fails or misses an objective comes first. After that, cheap kinds go before dear ones.
  std::ranges::stable_sort(candidates, {}, [](const Candidate* one) {
    const TrialKind kind = kind_of(one->proposal.aim);
    const bool is_urgent = kind == TrialKind::timed && one->proposal.load_share >= 1;
    return std::tuple(!is_urgent, kind, -one->proposal.load_share);
  });
  while (!candidates.empty()) {
    const TrialKind kind = kind_of(candidates.front()->proposal.aim);
    const auto rest = std::stable_partition(
        candidates.begin(), candidates.end(),
        [&](const Candidate* one) { return kind_of(one->proposal.aim) == kind; });
    try_kind(kind, {candidates.begin(), rest});
    // Beside a fault that was most of the load, a small one can be judged only in the next round.
    constexpr double kMost = 0.5;
    const bool is_load_changed = std::any_of(candidates.begin(), rest, [](const Candidate* one) {
      return one->is_verified() && one->is_sql() && one->verdict->share_of_load >= kMost;
    });
    candidates.erase(candidates.begin(), rest);
    std::erase_if(candidates, [&](const Candidate* one) {
      return is_load_changed && kind_of(one->proposal.aim) == TrialKind::aged &&
             one->proposal.load_share < kMost;
    });
  }
}

void Round::try_kind(TrialKind kind, const std::vector<Candidate*>& candidates) {
  std::vector<Candidate*> promising;
  for (Candidate* candidate : candidates) {
    // Screening is wasted unless there is also time to finish what looks promising.
    const std::size_t unchanged = kPairs - std::min(kPairs, before_[kind].size());
    const std::size_t runs =
        unchanged +
        std::min<std::size_t>(candidate->proposal.options.size(), limits::kOptionsTried) +
        (kPairs - 1) * (promising.size() + 1);
    if (!budget_.allows(budget_.cost_of(kind, runs))) {
      candidate->problems.emplace_back(caveats::kOutOfTime);
    } else if (screen(*candidate, kind)) {
      promising.push_back(candidate);
    }
  }
  for (std::size_t pair = 2; pair <= kPairs && !promising.empty(); ++pair) {
    ensure_before(kind, pair);
    for (Candidate* candidate : promising) run_pair(*candidate, kind);
  }
  for (Candidate* candidate : promising) {
    if (candidate->is_verified() && kind == TrialKind::aged) hold_to_fading(*candidate);
  }
  for (const Candidate* candidate : candidates) {
    if (!candidate->verdict) continue;
    const Trial& trial = candidate->verdict->trial;
    runner_.progress().step(fmt::format(
        "  {:<12} {}: {} {} to {}", name_of(candidate->verdict->status), title_of(*candidate),
        trial.metric, format_number(trial.before), format_number(trial.after)));
  }
}

void Round::draw_curve(Candidate& candidate) {
  // Each point rewrites a table, which a curve that asks for nothing is not worth on a large store.
  constexpr double kLargeTableBytes = 150e6;
  for (const RewriteTable& rewrite :
       steps_in<RewriteTable>(candidate.proposal.options.front().change)) {
    const Table* table = observed_.catalog.find_table(rewrite.table);
    if (table && table->before.bytes > kLargeTableBytes) return;
  }
  const TrialKind kind = kind_of(candidate.proposal.aim);
  if (!budget_.allows(budget_.cost_of(kind, candidate.proposal.options.size() + 1))) return;
  runner_.progress().step("Sweeping the " + candidate.proposal.sweep);
  candidate.curve = curve_of(candidate.proposal, run_options(candidate, kind));
}

std::vector<Screened> Round::run_options(Candidate& candidate, TrialKind kind) {
  const Proposal& proposal = candidate.proposal;
  runner_.progress().detail("Trying " + title_of(candidate));
  ensure_before(kind, 1);
  const Sample& before = before_[kind].front();
  std::vector<Screened> tried;
  for (std::size_t option = 0; option < proposal.options.size(); ++option) {
    // What is left must see the best so far through its other pairs.
    if (!tried.empty() && !is_only_a_curve(proposal) &&
        !budget_.allows(budget_.cost_of(kind, 2 * kPairs - 1))) {
      candidate.problems.emplace_back(caveats::kNotEveryOption);
      break;
    }
    const Change& change = proposal.options[option].change;
    Screened one{option, {change, runner_.render(change, observed_.catalog)}};
    try {
      one.sample = sample(kind, one.treatment);
    } catch (const ChangeFailed& refusal) {
      candidate.problems.push_back(fmt::format("The server refused one option ({}): {}.",
                                               proposal.options[option].action, refusal.what()));
      continue;
    }
    score(one, proposal.aim, before);
    tried.push_back(std::move(one));
    // No later option could do better.
    if (proposal.aim.metric == Metric::failures && proposal.sweep.empty() &&
        tried.back().score == 0)
      break;
  }
  return tried;
}

// Chooses an option. True where it deserves the other pairs.
bool Round::screen(Candidate& candidate, TrialKind kind) {
  runner_.progress().detail("Trying " + title_of(candidate));
  shortlist(candidate, store_, runner_, observed_);
  if (candidate.proposal.options.empty()) return false;
  std::vector<Screened> tried = run_options(candidate, kind);
  if (tried.empty()) return false;
  if (Aim& aim = candidate.proposal.aim; gains_only_time(aim, tried)) {
    aim.metric = Metric::server_time;
    for (Screened& one : tried) score(one, aim, before_[kind].front());
  }
  Screened best = best_that_is_the_same(candidate, tried);
  candidate.chosen = best.option;
  if (is_promising(best.comparison)) drop_idle_parts(candidate, kind, best);
  candidate.treatment = best.treatment;
  candidate.after = {best.sample};
  candidate.curve = curve_of(candidate.proposal, tried);
  conclude(candidate, kind);
  const bool is_outweighed = (best.comparison.gain() >= limits::kLeastGain || candidate.sameness) &&
                             candidate.verdict->status == Status::refuted;
  return is_promising(best.comparison) && !is_outweighed;
}

// Of a rewrite, the best option whose results do not differ; or else the last that was compared.
Screened Round::best_that_is_the_same(Candidate& candidate, std::vector<Screened> tried) {
  for (;;) {
    Screened best = best_of(tried);
    const std::vector<Rewrite> rewrites = steps_in<Rewrite>(best.treatment.change);
    candidate.sameness.reset();
    if (rewrites.empty() || !is_promising(best.comparison)) return best;
    const Statement* sent = observed_.find_statement(rewrites.front().sent);
    candidate.sameness =
        store_.compare_results(best.treatment, sent ? *sent : Statement{}, observed_.catalog);
    std::erase_if(tried, [&](const Screened& one) {
      return one.option == best.option || !is_promising(one.comparison);
    });
    if (candidate.sameness->kind != Sameness::Kind::differs || tried.empty()) return best;
  }
}

// Leaves out each part in turn, the last first, and for good where the rest do about as well.
void Round::drop_idle_parts(Candidate& candidate, TrialKind kind, Screened& best) {
  Option& option = candidate.proposal.options[best.option];
  const Aim& aim = candidate.proposal.aim;
  for (std::size_t part = option.parts.size(); part-- > 0 && option.parts.size() > 1;) {
    std::vector<Option> rest = option.parts;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(part));
    Option smaller = combined(std::move(rest));
    Treatment treatment{smaller.change, runner_.render(smaller.change, observed_.catalog)};
    try {
      Sample without = sample(kind, treatment);
      const Comparison worth = compare(aim, without, best.sample);
      const Comparison alone = compare(aim, before_[kind].front(), without);
      // Of what is left it may save much, and still next to nothing of what there was.
      constexpr double kLeastShare = 0.01;
      if (!worth.metric || (is_promising(worth) && worth.buffers_saved() >= worth.buffers_added() &&
                            best.comparison.gain() - alone.gain() >= kLeastShare)) {
        continue;
      }
      best = {best.option, std::move(treatment), std::move(without), alone};
      option = std::move(smaller);
    } catch (const ChangeFailed&) {
      continue;  // the rest build on it
    }
  }
}

void Round::run_pair(Candidate& candidate, TrialKind kind) {
  const std::size_t pair = candidate.after.size() + 1;
  runner_.progress().detail(
      fmt::format("Verifying {}, pair {} of {}", title_of(candidate), pair, kPairs));
  const std::string plan_for = pair == kPairs ? candidate.proposal.aim.statement() : "";
  try {
    candidate.after.push_back(sample(kind, candidate.treatment, {plan_for}));
  } catch (const ChangeFailed& refusal) {
    candidate.problems.push_back(
        fmt::format("The server refused it in a later run: {}.", refusal.what()));
  }
  conclude(candidate, kind);
}

void Round::conclude(Candidate& candidate, TrialKind kind) {
  const Aim& aim = candidate.proposal.aim;
  const std::vector<Sample>& before = before_[kind];
  Trial& trial =
      candidate.verdict.emplace(judge(aim, before, candidate.after, candidate.sharers)).trial;
  trial.baseline = baseline_;
  candidate.tables = tables_of(candidate.treatment.change, observed_.catalog);
  hold_to_what_ran(candidate, kind);
  hold_to_results(candidate);
  if (candidate.verdict->status == Status::refuted &&
      std::ranges::count(candidate.problems, caveats::kNotEveryOption) > 0) {
    candidate.verdict->status = Status::inconclusive;
    trial.reason += " An option that was not tried may do better.";
  }
  for (Blamed& blamed : candidate.proposal.finding.statements) {
    const std::optional<Pair> ms = time_of_a_call(blamed.sql, before, candidate.after);
    // One that only timed out before has no time to compare with.
    if (ms) blamed.relief = std::max(0.0, 1 - ratio(ms->after, ms->before));
  }
  const Statement* statement = observed_.find_statement(aim.statement());
  if (!statement) return;
  if (candidate.verdict->status == Status::refuted && advisors::is_far_slower_in_log(*statement)) {
    candidate.verdict->status = Status::inconclusive;
    trial.reason = "The statement was far slower in the log, so this store cannot refute its fix.";
  }
  trial.statement = statement->sql;
  trial.plan_before = statement->plan;
  if (const Sample::Class* ran = candidate.after.back().find(statement->sql))
    trial.plan_after = ran->plan;
}

// A drop is harmless only to the statements that ran without the index.
void Round::hold_to_what_ran(Candidate& candidate, TrialKind kind) {
  const auto is_drop = [](const Step& step) { return std::holds_alternative<DropIndex>(step); };
  const auto is_addition = [](const Step& step) {
    return std::holds_alternative<CreateIndex>(step);
  };
  const Change& change = candidate.treatment.change;
  // An index that takes another's place does all that the other did.
  if (!candidate.is_verified() || std::ranges::none_of(change, is_drop) ||
      std::ranges::any_of(change, is_addition)) {
    return;
  }
  const auto may_need_it = [&](const Access& access) {
    return access.write != Write::insert && candidate.tables.contains(access.table);
  };
  for (const Statement& statement : observed_.statements) {
    if (statement.shape ? std::ranges::none_of(statement.shape->accesses, may_need_it)
                        : statement.calls > 0 && statement.work.buffers <= 0) {
      continue;
    }
    const auto ran = [&](const Sample& sample) { return sample.find(statement.sql) != nullptr; };
    if (std::ranges::any_of(before_[kind], ran) && std::ranges::any_of(candidate.after, ran))
      continue;
    candidate.verdict->status = Status::inconclusive;
    candidate.verdict->trial.reason = fmt::format(
        "'{}' did not run in the trial, and may need what this drops.", label_of(statement));
    return;
  }
}

void Round::hold_to_fading(Candidate& candidate) {
  if (!is_fading(observed_.work_trend)) return;
  const loadgen::Plan plan = settling_plan(runner_.load(), observed_);
  if (!long_trend_ && !budget_.allows(*plan.duration)) {
    candidate.verdict->status = Status::inconclusive;
    candidate.verdict->trial.reason =
        "The load's work is falling by itself, and there was no time to see whether the gain "
        "lasts.";
    return;
  }
  if (!long_trend_) {
    runner_.progress().step(
        "The load's work is falling by itself; running on to see where it settles");
    long_trend_ = store_.sample({}, plan, {}).work_trend;
  }
  discount_fading(*candidate.verdict, *long_trend_);
}

void Round::ensure_before(TrialKind kind, std::size_t count) {
  while (before_[kind].size() < count) before_[kind].push_back(sample(kind, {}));
}

Sample Round::sample(TrialKind kind, const Treatment& treatment, const Wanted& wanted) {
  return budget_.spend(kind, [&] {
    return store_.sample(treatment, trial_plan(kind, runner_.load(), observed_), wanted);
  });
}

}  // namespace headroom::trials
