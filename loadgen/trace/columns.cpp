#include "loadgen/trace/columns.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"

namespace headroom::loadgen::trace {
namespace {

// In lower case and without punctuation. Of two columns for one role, the earlier name here wins.
constexpr std::array<std::pair<Role, std::string_view>, kRoles> kSpellings{{
    {Role::job, "jobid jobidraw idjob jobnumber jobno jobnum slurmjobid jid job id"},
    {Role::array_job, "arrayjobid idarrayjob"},
    {Role::task,
     "arraytaskid idarraytask arrayindex jobindex procid taskid tasknumber taskindex task"},
    {Role::task_count, "tasks taskcount numberoftasks arraysize"},
    {Role::cluster, "cluster clustername"},
    {Role::owner, "user username owner userid iduser uid usr usernamegenid account"},
    {Role::submit,
     "submit submittime submissiontime timesubmit submitted submittedat submitdate submitdatetime "
     "submittimestamp submission submissiondate subtime arrival arrivaltime queuedtimestamp "
     "queuedat queued qtime qdate qsubtime createdat created createtime creationtime ctime adt "
     "eligible eligibletime timeeligible"},
    {Role::start,
     "start starttime timestart started startedat startdate startdatetime starttimestamp "
     "startingtime begin begintime jobcurrentstartdate jobstartdate sdt"},
    {Role::end,
     "end endtime timeend ended endedat enddate enddatetime endtimestamp finish finishtime "
     "finished finishedat completiontime completiondate completedat stoptime edt"},
    {Role::run_time,
     "elapsedraw elapsed remotewallclocktime elapsedtime runtime duration executiontime exectime "
     "wallclockused "
     "walltimeused usedwalltime resourcesusedwalltime ruwallclock wallduration wallclock walltime "
     "wall run"},
    {Role::suspended, "suspended timesuspended"},
    {Role::processors,
     "ncpus alloccpus cpus processors cores slots nprocs procs numcpus numcores numprocessors "
     "ncores cpucount corecount cpusalloc numcoresalloc coresused processorsused "
     "allocatedprocessors numberofallocatedprocessors cpunum cnumut cpusprovisioned nallocslot "
     "alloctres tresalloc"},
    {Role::requested_processors,
     "reqcpus cpusreq processorsreq reqprocs reqnprocs requestedprocessors requestedcpus "
     "numcoresreq coresrequested requestcpus resourcelistncpus reqtres tresreq"},
    {Role::state, "state jobstate finalstate status jobstatus stat outcome result exitstate"},
    {Role::exit_code, "exitcode exitstatus returncode ec"},
}};

constexpr std::string_view kFreeText =
    "jobname name constraints comment submitline workdir admincomment systemcomment extra";

constexpr std::array<std::pair<double, std::string_view>, 6> kUnits{{
    {1e-6, "microseconds us"},
    {1e-3, "milliseconds millis ms"},
    {1, "seconds secs sec s"},
    {60, "minutes mins min"},
    {3600, "hours hrs hr h"},
    {86'400, "days"},
}};

struct Meaning {
  Role role;
  std::size_t rank;
  std::optional<double> unit;
};

// sacct's "JobName%30" is JobName.
std::string plain(std::string_view name) {
  std::string letters = lower_case(name.substr(0, std::min<std::size_t>(name.find('%'), 100)));
  std::erase_if(letters, [](char letter) {
    return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return letters;
}

bool is_time(Role role) {
  return role == Role::submit || role == Role::start || role == Role::end || role == Role::run_time;
}

void add_with_units(const std::string& name, Meaning meaning, std::map<std::string, Meaning>& all) {
  all.emplace(name + "utc", meaning);
  for (const auto& [seconds, words] : kUnits) {
    meaning.unit = seconds;
    for (const std::string_view word : split(words, kBlanks)) {
      all.emplace(name + std::string(word), meaning);
      all.emplace(name + "in" + std::string(word), meaning);
    }
  }
}

std::map<std::string, Meaning> make_meanings() {
  std::map<std::string, Meaning> meanings;
  for (const auto& [role, names] : kSpellings) {
    for (std::size_t rank = 0; const std::string_view name : split(names, kBlanks)) {
      const Meaning meaning{role, rank++};
      meanings.insert_or_assign(std::string(name), meaning);
      if (is_time(role)) add_with_units(std::string(name), meaning, meanings);
    }
  }
  return meanings;
}

Scheme scheme_of(const Columns& columns, bool has_cluster_id) {
  const auto is_named = [&](Role role, std::string_view key) {
    return columns[role] && columns[role]->key == key;
  };
  if (is_named(Role::run_time, "remotewallclocktime") ||
      (has_cluster_id && is_named(Role::task, "procid") && !columns[Role::job]) ||
      (is_named(Role::submit, "qdate") && is_named(Role::state, "jobstatus"))) {
    return Scheme::htcondor;
  }
  if (is_named(Role::job, "idjob") || is_named(Role::submit, "timesubmit"))
    return Scheme::slurm_table;
  const auto& job = columns[Role::job];
  const bool is_sacct = job && job->key.starts_with("jobid") &&
                        job->name.find('_') == std::string::npos &&
                        (is_named(Role::submit, "submit") || is_named(Role::start, "start"));
  return is_sacct ? Scheme::sacct : Scheme::plain;
}

}  // namespace

Columns::Columns(const Fields& names) : size_(names.size()) {
  static const auto meanings = make_meanings();
  static const Fields free_text = split(kFreeText, kBlanks);
  std::map<Role, std::size_t> ranks;
  std::optional<Column> cluster_id;
  for (std::size_t position = 0; position < names.size(); ++position) {
    const std::string name = plain(names[position]);
    if (std::ranges::count(free_text, name) > 0) free_text_.push_back(position);
    if (name == "clusterid") cluster_id = Column{position, std::string(names[position]), name};
    const auto found = meanings.find(name);
    if (found == meanings.end()) continue;
    const auto& [role, rank, unit] = found->second;
    if (ranks.contains(role) && ranks[role] <= rank) continue;
    ranks[role] = rank;
    (*this)[role] = Column{position, std::string(names[position]), name, unit};
  }
  scheme_ = scheme_of(*this, cluster_id.has_value());
  // What HTCondor calls a cluster is the tasks of one submission.
  if (cluster_id && scheme_ == Scheme::htcondor) (*this)[Role::job] = cluster_id;
}

std::size_t Columns::roles() const {
  return std::ranges::count_if(columns_, [](const auto& column) { return column.has_value(); });
}

std::size_t Columns::last_position_read() const {
  std::size_t last = 0;
  for (const auto& column : columns_) last = std::max(last, column ? column->position : 0);
  return last;
}

std::string_view Columns::lacking() const {
  const Columns& has = *this;
  if (!has[Role::submit] && !has[Role::start]) return "the submit time (Submit or submit_time)";
  if (!has[Role::run_time] && !(has[Role::start] && has[Role::end])) {
    return "the run time (Elapsed or run_time, or both Start and End)";
  }
  return {};
}

void Columns::read_units(const Fields& units) {
  for (auto& column : columns_) {
    if (!column || column->position >= units.size()) continue;
    const std::string word = plain(units[column->position]);
    for (const auto& [seconds, words] : kUnits) {
      if (std::ranges::count(split(words, kBlanks), word) > 0) column->unit = seconds;
    }
  }
}

}  // namespace headroom::loadgen::trace
