#include <algorithm>

#include <fmt/core.h>

#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "sql/tsql.h"

// Microsoft takes 10 to 15 ms a request for a bottleneck. Sessions wait for the log's writes and
// for the data's reads; data pages are written behind their backs.
namespace headroom::advisors::sqlserver {
namespace {

using Kind = StoreFile::Kind;

constexpr double kSlowLogMs = 10;
constexpr double kSlowDataMs = 15;
constexpr double kLeastRequests = 100;

// The mean of the requests that sessions wait for, where there are enough of them.
double felt_ms(const StoreFile& file) {
  const double reading = file.reads >= kLeastRequests ? file.read_ms.value_or(0) : 0;
  const double writing = file.writes >= kLeastRequests ? file.write_ms.value_or(0) : 0;
  if (file.kind == Kind::temporary) return std::max(reading, writing);
  return file.kind == Kind::log ? writing : reading;
}

const StoreFile* slowest(const Run& run, Kind kind) {
  const StoreFile* found = nullptr;
  for (const StoreFile& file : run.server.files) {
    if (file.kind != kind || felt_ms(file) < (kind == Kind::log ? kSlowLogMs : kSlowDataMs))
      continue;
    if (!found || felt_ms(file) > felt_ms(*found)) found = &file;
  }
  return found;
}

// "the data", "tempdb", or empty where it has its volume to itself or that is not known.
std::string_view rival_of(const Run& run, const StoreFile& file) {
  for (const Kind kind : {Kind::data, Kind::temporary}) {
    const auto competes = [&](const StoreFile& other) {
      return other.kind == kind && kind != file.kind && other.volume == file.volume;
    };
    if (!file.volume.empty() && std::ranges::any_of(run.server.files, competes)) {
      return kind == Kind::data ? "the data" : "tempdb";
    }
  }
  return "";
}

void advise_on_log(const Run& run, const StoreFile& log, Finding& finding) {
  const std::string_view rival = rival_of(run, log);
  finding.summary = rival.empty()
                        ? fmt::format("The log needs a faster disk: each commit waits {} for it.",
                                      format_ms(felt_ms(log)))
                        : fmt::format(
                              "The log needs a disk of its own: each commit waits {} for it, on "
                              "the volume {} that it "
                              "shares with {}.",
                              format_ms(felt_ms(log)), log.volume, rival);
  finding.action =
      "Move the log to a device of its own, with a write cache that survives a power cut.";
}

void advise_on_data(const Run& run, const StoreFile& file, Finding& finding) {
  const bool is_store = file.kind == Kind::data;
  const std::string_view rival = rival_of(run, file);
  finding.summary =
      fmt::format("{} on a slow disk: a request takes {}{}.",
                  is_store ? "The data is" : "tempdb is", format_ms(felt_ms(file)),
                  rival.empty() ? "" : fmt::format(", on a volume shared with {}", rival));
  finding.action = is_store ? "Move the data to a faster device, or read less of it with more "
                              "memory and better indexes."
                            : "Move tempdb to a fast device of its own.";
}

// A database in an availability group cannot be taken offline.
std::string steps_to_move(const Run& run, const StoreFile& file) {
  if (file.kind == Kind::temporary)
    return "For each of its files, with your folder; it takes effect at the next restart";
  const std::string alone =
      "With your folder; then take the database offline, move the file and bring it online";
  std::string in_group =
      "With your folder, on one secondary replica at a time while it allows no reads; then stop "
      "that instance, move the file and start it. Fail over to do the same for the primary";
  const std::optional<std::vector<Replica>>& replicas = record_of(run).replicas;
  if (replicas && !replicas->empty()) return in_group;
  return replicas ? alone : "Under Always On: " + in_group + ". Otherwise: " + alone;
}

// A database of ours is gone by the time that this is read.
void add_move(const Run& run, const StoreFile& file, Finding& finding) {
  const bool is_tempdb = file.kind == Kind::temporary;
  if (!run.live) return;
  const std::string path = "NEW_FOLDER\\" + file.name + (file.kind == Kind::log ? ".ldf" : ".mdf");
  finding.snippets = {{steps_to_move(run, file),
                       fmt::format("ALTER DATABASE {} MODIFY FILE (NAME = {}, FILENAME = {});",
                                   tsql::identifier(is_tempdb ? "tempdb" : record_of(run).database),
                                   tsql::identifier(file.name), tsql::literal(path))}};
}

std::optional<Finding> slow_in_sample(const WaitSample& sample) {
  for (const WaitKind kind : {WaitKind::log_flush, WaitKind::data_io}) {
    double count = 0;
    double ms = 0;
    for (const WaitTotal& wait : sample.waits) {
      if (wait.kind != kind) continue;
      count += wait.count;
      ms += wait.ms;
    }
    const bool is_log = kind == WaitKind::log_flush;
    if (count < kLeastRequests || ms / count < (is_log ? kSlowLogMs : kSlowDataMs)) continue;
    return Finding{
        .severity = Severity::warning,
        .summary = fmt::format("In the {:.0f} s sampled, a {} waited {} for the disk.",
                               sample.seconds, is_log ? "commit" : "read", format_ms(ms / count)),
        .action =
            "Look for what shared the disk in that time, such as a backup or another database.",
        .caveats = {"These waits are the whole instance's, so another database may have a part."},
        .basis = "The instance's totals of waits. No fix was tried."};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> slow_files(const Run& run) {
  std::vector<const StoreFile*> slow{slowest(run, Kind::log), slowest(run, Kind::data),
                                     slowest(run, Kind::temporary)};
  std::erase(slow, nullptr);
  const std::optional<WaitSample>& sample = record_of(run).sample;
  if (slow.empty()) return sample ? slow_in_sample(*sample) : std::nullopt;
  Finding finding{.severity = Severity::warning,
                  .caveats = {"Separating indexes from their tables gains little.",
                              "These are means, which backups and rebuilds are part of. Two "
                              "volumes may lie on one device."}};
  finding.basis = "The server's own timing of each file. No fix was tried.";
  const StoreFile& first = *slow.front();
  (first.kind == Kind::log ? advise_on_log : advise_on_data)(run, first, finding);
  if (tsql::is_azure(run.server.edition)) {
    finding.summary =
        fmt::format("A request to the file {} takes {}.", first.name, format_ms(felt_ms(first)));
    finding.action = "Move to a service tier with faster storage, such as Business Critical.";
  } else {
    add_move(run, first, finding);
  }
  for (const StoreFile* file : slow) {
    finding.evidence.push_back(fmt::format("A request to {} took {} on average {}.", file->name,
                                           format_ms(felt_ms(*file)), span_of(run)));
  }
  if (record_of(run).waits) {
    finding.evidence.push_back(
        fmt::format("The log is {} of the instance's waits, and data files {}.",
                    format_share(share_of_waits(run, WaitKind::log_flush)),
                    format_share(share_of_waits(run, WaitKind::data_io))));
  }
  return finding;
}

}  // namespace headroom::advisors::sqlserver
