// What schedulers print besides the histories that we read, and how to get one of those instead.

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/layout.h"

namespace headroom::loadgen::trace {
namespace {

constexpr std::string_view kJobTableCommand =
    "mysql --batch slurm_acct_db -e 'SELECT id_job, id_array_job, id_array_task, id_user, state, "
    "cpus_req, time_submit, time_start, time_end, time_suspended FROM CLUSTER_job_table'";
constexpr std::string_view kPbsCommand = "cat $PBS_HOME/server_priv/accounting/*";
constexpr std::string_view kGridEngineCommand = "cat $SGE_ROOT/$SGE_CELL/common/accounting";
constexpr std::string_view kLsfCommand =
    R"(awk 'BEGIN { print "job submit start end cores uid" } )"
    R"($1 ~ /JOB_FINISH/ { print $4 "[" n[$4]++ "]", $8, $11, $3, $7, $5 }' lsb.acct)";
constexpr std::string_view kHtcondorCommand =
    "condor_history -af:h ClusterId ProcId Owner QDate JobStartDate CompletionDate JobStatus "
    "ExitCode RequestCpus RemoteWallClockTime";
constexpr std::string_view kHpcPackCommand =
    "Get-HpcJob -State All | Select-Object Id, Owner, State, SubmitTime, StartTime, EndTime | "
    "Export-Csv jobs.csv";
constexpr std::string_view kKubernetesCommand =
    "kubectl get jobs -A -o custom-columns=SUBMIT:.metadata.creationTimestamp,"
    "START:.status.startTime,END:.status.completionTime";

struct KnownFormat {
  std::string_view name;
  std::array<std::string_view, 2> signs;  // in the file's start, with each run of blanks as one
  std::string_view command;
  bool passes_for_history = false;
};

constexpr auto kKnownFormats = std::to_array<KnownFormat>({
    {"a dump of Slurm's database", {"CREATE TABLE `", "_table`"}, kJobTableCommand, true},
    {"Slurm's table of steps", {"job_db_inx", "id_step"}, kJobTableCommand, true},
    {"Slurm's JSON", {"\"meta\":", "lurm\":"}, kSacctCommand},
    {"the output of squeue", {"JOBID PARTITION", "NODELIST"}, kSacctCommand},
    {"the output of scontrol", {"JobId=", "Priority="}, kSacctCommand},
    {"slurmctld's log", {"] _slurm_rpc_"}, kSacctCommand},
    {"slurmctld's log", {"] _job_complete: "}, kSacctCommand},
    {"the output of PBS's qstat -f", {"Job Id: ", "job_state = "}, kPbsCommand},
    {"PBS's JSON", {"\"pbs_version\":"}, kPbsCommand},
    {"Torque's XML", {"<Job_Id>"}, kPbsCommand},
    {"the output of PBS's qstat", {"Time Use S Queue"}, kPbsCommand},
    {"the output of PBS's qstat", {"SessID NDS TSK"}, kPbsCommand},
    {"the output of PBS's tracejob", {" S Exit_status="}, kPbsCommand},
    {"a PBS server's log", {";Job;", ";Server@"}, kPbsCommand},
    {"a PBS server's log", {";Job;", ";PBS_Server"}, kPbsCommand},
    {"the output of qacct", {"qname ", "jobnumber "}, kGridEngineCommand},
    {"the output of Grid Engine's qstat", {"job-ID prior"}, kGridEngineCommand},
    {"Grid Engine's reporting file", {":acct:"}, kGridEngineCommand},
    {"LSF's lsb.events", {"\"JOB_NEW\" \""}, kLsfCommand},
    {"LSF's lsb.acct", {"\"JOB_FINISH\" \""}, kLsfCommand},
    {"the output of LSF's bjobs", {"JOBID USER STAT", "FROM_HOST"}, kLsfCommand},
    {"the output of LSF's bhist", {"JOB_NAME PEND PSUSP"}, kLsfCommand},
    {"the long output of LSF's bjobs, bhist or bacct", {"Job <", "User <"}, kLsfCommand},
    {"HTCondor's ClassAds", {"ClusterId = "}, kHtcondorCommand},
    {"HTCondor's JSON", {"\"ClusterId\":"}, kHtcondorCommand},
    {"HTCondor's XML", {"<a n=\"ClusterId\">"}, kHtcondorCommand},
    {"HTCondor's summary, whose dates have no year",
     {"OWNER SUBMITTED RUN_TIME"},
     kHtcondorCommand},
    {"the output of condor_q", {"OWNER BATCH_NAME"}, kHtcondorCommand},
    {"HTCondor's event log", {"000 (", "Job submitted from host"}, kHtcondorCommand},
    {"HPC Pack's job XML", {"<Job ", "schemas.microsoft.com/HPCS"}, kHpcPackCommand},
    {"the output of HPC Pack's job view", {"Id : ", "Submit Time : "}, kHpcPackCommand},
    {"the output of HPC Pack's job list", {"Id Owner Name State Priority"}, kHpcPackCommand},
    {"a list of Kubernetes jobs", {"apiVersion", "batch/v1"}, kKubernetesCommand},
    {"a list of Kubernetes jobs", {"COMPLETIONS DURATION AGE"}, kKubernetesCommand},
    {"a Parquet file", {"PAR1\x15"}, R"(duckdb -csv -c "FROM 'FILE'")"},
    {"a SQLite database", {"SQLite format 3"}, "sqlite3 -csv -header FILE 'SELECT * FROM TABLE'"},
});

}  // namespace

void refuse_known_format(const Input& input, bool readers_failed) {
  constexpr std::size_t kOpeningBytes = 16 * 1024;
  const std::string opening = on_one_line(input.start().substr(0, kOpeningBytes));
  for (const KnownFormat& format : kKnownFormats) {
    const auto is_there = [&](std::string_view sign) { return contains(opening, sign); };
    if (format.passes_for_history == readers_failed || !std::ranges::all_of(format.signs, is_there))
      continue;
    input.fail(1,
               fmt::format("this is {}, which Headroom does not read. Export the history with: {}",
                           format.name, format.command));
  }
}

}  // namespace headroom::loadgen::trace
