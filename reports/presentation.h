#pragma once

#include <string>
#include <vector>

#include "model/report.h"
#include "reports/formats/document.h"
#include "reports/formats/screen.h"

namespace headroom::reports {

// What is particular to one command's report. Each function must cope with a partial report, and
// with a saved one that lacks the command's part.
struct Presentation {
  Verdict (*verdict)(const Report&);
  Facts (*key_figures)(const Report&);
  std::vector<Section> (*sections)(const Report&);  // empty ones are dropped
  void (*show)(const Report&, Screen&);             // on the terminal, below the verdict
  std::string (*next_step)(const Report&, const std::string& out_dir);
  // For the first screen. Null: the first three findings that ask for action.
  std::vector<Highlight> (*highlights)(const Report&) = nullptr;
};

const Presentation& presentation_of(const Report& report);
// Its verdict, with what holds for every command.
Verdict full_verdict(const Report& report);

// One for each file of that name.
extern const Presentation kDigestPresentation;
extern const Presentation kLivePresentation;  // inspect; in live/
extern const Presentation kCapacityPresentation;
extern const Presentation kLoadPresentation;  // tune, stress and trace
extern const Presentation kSideBySidePresentation;
extern const Presentation kGatePresentation;

}  // namespace headroom::reports
