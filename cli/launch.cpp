#include "cli/launch.h"

#include <array>
#include <cstdlib>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/flags/server_flags.h"

namespace headroom::cli {
namespace {

struct Launcher {
  const char* name;
  const char* rank;
  const char* ranks;
  std::array<const char*, 3> id;  // those that are set tell one launch from another
};

// mpirun comes first, because it can run inside a Slurm step. SLURM_NTASKS would not do: a batch
// script has it too, and is one process.
constexpr std::array kLaunchers{
    Launcher{
        "mpirun",
        "OMPI_COMM_WORLD_RANK",
        "OMPI_COMM_WORLD_SIZE",
        {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    Launcher{"srun",
             "SLURM_PROCID",
             "SLURM_STEP_NUM_TASKS",
             {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
    Launcher{"mpiexec", "PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PBS_JOBID", "LSB_JOBID"}},
};

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void require_shareable(const Flags& flags, const Launch& launch) {
  const std::string under = fmt::format("{} ranks under {}", launch.share.ranks, launch.launcher);
  const std::string target = flags.text("target").value_or("");
  if (target.empty() || odbc_target(target)) {
    throw InputError(fmt::format(
        "{} share one server: give --target postgresql://..., or --alone to run each by itself",
        under));
  }
  flags.refuse({"replay", "capture"}, fmt::format("cannot be shared by {}", under));
  if (launch.id.empty()) {
    throw InputError(
        fmt::format("{} need --launch-id, since it gives them no id of its own", under));
  }
}

}  // namespace

FlagGroup launch_flags() {
  return {"Under mpirun or srun",
          {{"alone", "", "Run by itself, and not as one rank of several", Flag::Takes::nothing},
           {"launch-id", "WORD", "What this launch's ranks have in common (default: its job id)"}}};
}

std::optional<Launch> launch_from(const Flags& flags) {
  if (flags.has("alone")) return std::nullopt;
  for (const Launcher& launcher : kLaunchers) {
    if (variable(launcher.rank).empty() || variable(launcher.ranks).empty()) continue;
    Launch launch{.launcher = launcher.name,
                  .share = {std::atoi(variable(launcher.rank).c_str()),
                            std::atoi(variable(launcher.ranks).c_str())}};
    if (launch.share.ranks < 2) return std::nullopt;
    if (launch.share.rank < 0 || launch.share.rank >= launch.share.ranks) {
      throw InputError(fmt::format("{} is not below {}", launcher.rank, launcher.ranks));
    }
    for (const char* name : launcher.id) {
      if (!variable(name).empty()) launch.id += variable(name) + '/';
    }
    launch.id = flags.text("launch-id").value_or(launch.id);
    require_shareable(flags, launch);
    return launch;
  }
  return std::nullopt;
}

}  // namespace headroom::cli
