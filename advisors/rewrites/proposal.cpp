#include "advisors/rewrites/proposal.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/routines.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "sql/abridge.h"

namespace headroom::advisors::rewrites {

std::optional<Proposal> propose_forms(const std::vector<Pattern*>& patterns,
                                      const Statement& statement, const Run& run) {
  const Statement* sent = run.sent_for(statement);
  std::vector<Option> options =
      options_for(patterns, places_of(statement, run), sent ? *sent : statement, run);
  if (options.empty()) return std::nullopt;
  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::statement, label_of(statement)},
                  .evidence = {cost_sentence(run, statement)}},
      .aim = indexes::aim_at({&statement}),
      .relief = 0,  // until a trial measures it
      .summary_if_refuted = fmt::format(
          "No other form of {} that was tried is both cheaper and the same.", cited(statement))};
  proposal.aim.per_statement = true;
  if (const std::string origin = origin_of(statement, run.catalog); !origin.empty())
    proposal.finding.evidence.push_back(fmt::format("It is written in {}.", origin));
  adopt(options.front(), proposal.finding);
  std::erase_if(options, [](const Option& option) { return option.change.empty(); });
  if (options.empty()) return proposal;
  proposal.load_share =
      std::max(run.share_of_work(statement), ratio(statement.total_ms(), run.total_ms()));
  proposal.options = std::move(options);
  return proposal;
}

}  // namespace headroom::advisors::rewrites
