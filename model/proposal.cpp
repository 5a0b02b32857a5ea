#include "model/proposal.h"

#include <algorithm>

namespace headroom {

Option combined(std::vector<Option> parts) {
  if (parts.size() == 1) return parts.front();
  Option all;
  for (const Option& part : parts) {
    all.action += (all.action.empty() ? "" : " ") + part.action;
    if (all.subject.name.empty()) {
      all.subject = part.subject;
    } else {
      all.subject.name += ", " + part.subject.name;
    }
    all.change.insert(all.change.end(), part.change.begin(), part.change.end());
    for (const std::string& caveat : part.caveats) {
      if (std::ranges::count(all.caveats, caveat) == 0) all.caveats.push_back(caveat);
    }
  }
  all.parts = std::move(parts);
  return all;
}

void adopt(const Option& option, Finding& finding) {
  finding.action = option.action;
  if (!option.subject.name.empty()) finding.subject = option.subject;
  if (!option.caveats.empty()) finding.caveats = option.caveats;
  if (!option.snippets.empty()) finding.snippets = option.snippets;
}

}  // namespace headroom
