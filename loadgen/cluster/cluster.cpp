#include "loadgen/cluster/cluster.h"

#include <algorithm>
#include <utility>

#include "loadgen/cluster/fate.h"

namespace headroom::loadgen {
namespace {

void note_sequence(Batch& batch, std::int64_t items) {
  ++batch.sequences;
  batch.largest = std::max(batch.largest, items);
}

// A batch size of 0 means all at once.
std::int32_t next_batch(std::int32_t remaining, std::int64_t size) {
  return size > 0 && size < remaining ? static_cast<std::int32_t>(size) : remaining;
}

}  // namespace

Cluster::Cluster(const Scenario& scenario, const Replay* replay, std::uint64_t seed, Share share)
    : scenario_(scenario),
      replay_(replay),
      seed_(seed),
      share_(share),
      arrivals_(scenario, replay, seed),
      next_poll_(scenario.poll_interval),
      // Loaded jobs come in blocks of eight, so their ids can run a little past their tasks.
      next_job_(scenario.history + scenario.backlog + 16),
      next_allocation_(scenario.history + 1),
      slots_(share.of(scenario.nodes) * scenario.slots),
      ledger_{.first_job = next_job_, .first_allocation = next_allocation_} {
  next_job_ += share.rank;
  next_allocation_ += share.rank;
  // Nodes do not all start, or beat, at the same instant.
  const Duration start_up = std::min<Duration>(scenario.task_time, std::chrono::seconds(1));
  if (scenario.steady_rate) stand_by();
  for (std::int32_t slot = 0; !pace_ && slot < std::ssize(slots_); ++slot) {
    claim(slot, scaled(start_up, ratio(slot, slots_.size())));
  }
  for (std::int32_t node = share.rank; node < scenario.nodes; node += share.ranks) {
    const Duration offset = scaled(scenario.heartbeat_interval, ratio(node, scenario.nodes) - 1);
    repeat_every(scenario.heartbeat_interval, {.op = Op::heartbeat, .due = offset, .node = node});
  }
  if (share.leads()) {
    repeat_every(scenario.dashboard_interval,
                 {.op = Op::dashboard, .due = -scenario.dashboard_interval / 2});
    repeat_every(scenario.purge_interval,
                 {.op = Op::purge,
                  .due = -scenario.purge_interval * 2 / 3,
                  .count = static_cast<std::int32_t>(scenario.purge_batch)});
  }
  for (std::int64_t n = 0; n < scenario.pipelines; ++n) start_pipeline({});
  if (!pace_ || !pace_->flat_out()) admit_next_arrival();
}

void Cluster::repeat_every(Duration interval, Request request) {
  request.due += interval;
  if (interval.count() > 0) schedule(request);
}

void Cluster::resend(Request request, Duration now) {
  request.due = now + scenario_.poll_interval;
  schedule(request);
}

Duration Cluster::next_due() const {
  const Duration next_claim = pace_ ? pace_->next_turn() : next_poll_;
  return std::min(events_.empty() ? Duration::max() : events_.top().due,
                  idle_slots_.empty() ? Duration::max() : next_claim);
}

std::optional<Request> Cluster::take(Duration now) {
  if (pace_) keep_pace(now);
  if (next_poll_ <= now) {
    next_poll_ = now + scenario_.poll_interval;
    wake(1, now, true);
  }
  while (!events_.empty() && events_.top().due <= now) {
    Request request = events_.top();
    events_.pop();
    if (prepare(request)) return request;
  }
  return std::nullopt;
}

// Schedules whatever follows a request regardless of its reply. False where it is not needed.
bool Cluster::prepare(Request& request) {
  switch (request.op) {
    case Op::submit:
      if (Job& job = jobs_.at(request.job); !std::exchange(job.waiting_since, request.due)) {
        figures_.tasks_submitted += job.spec.tasks;
      }
      if (request.job == next_arrival_) admit_next_arrival();
      break;
    case Op::heartbeat:
      repeat_every(scenario_.heartbeat_interval, request);
      break;
    case Op::dashboard:
      request.owner = (request.owner + 1) % 7;
      repeat_every(scenario_.dashboard_interval, request);
      break;
    case Op::purge:
      figures_.purged.items += request.count;
      note_sequence(figures_.purged, request.count);
      repeat_every(scenario_.purge_interval, request);
      break;
    case Op::add_tasks:
      figures_.added.items += request.count;
      break;
    case Op::validate:
      figures_.validated.items += request.count;
      break;
    case Op::finish:
      if (Slot& slot = slots_[request.slot]; !slot.empty_since) slot.empty_since = request.due;
      if (!request.may_end_job && jobs_.contains(request.job)) {
        jobs_.at(request.job).last_task_end = request.due;
      }
      break;
    case Op::cancel:
      return jobs_.contains(request.job);
    default:
      break;
  }
  return true;
}

void Cluster::complete(const Request& request, const Reply& reply, Duration now) {
  switch (request.op) {
    case Op::submit:
    case Op::add_tasks:
    case Op::add_dependencies:
      return on_configured(request, reply, now);
    case Op::validate:
      return on_validated(request, reply, now);
    case Op::claim:
      return on_claimed(request, reply, now);
    case Op::finish:
      return on_finished(request, reply, now);
    case Op::count_siblings:
      return on_counted(request, reply, now);
    case Op::cancel:
      return retire(request.job, now);
    default:
      return;
  }
}

std::int64_t Cluster::admit(Job job) {
  schedule({.op = Op::submit,
            .due = job.spec.at,
            .job = next_job_,
            .owner = job.spec.owner,
            .priority = job.spec.priority});
  jobs_.emplace(next_job_, std::move(job));
  return std::exchange(next_job_, next_job_ + share_.ranks);
}

void Cluster::admit_next_arrival() {
  // Every rank draws all the jobs and keeps its own, so that together they submit what one would.
  std::optional<JobSpec> spec = arrivals_.next();
  while (arrivals_drawn_++ % share_.ranks != share_.rank && spec) spec = arrivals_.next();
  next_arrival_ = spec ? admit({.spec = std::move(*spec)}) : 0;
}

// Its first stage comes whole with the job; only callbacks add theirs call by call.
void Cluster::start_pipeline(Duration now) {
  admit({.spec = {.at = now,
                  .tasks = static_cast<std::int32_t>(scenario_.stage_tasks),
                  .priority = 1},
         .is_pipeline = true});
}

void Cluster::configure(std::int64_t id, Duration now) {
  const Job& job = jobs_.at(id);
  const std::int32_t remaining = job.spec.tasks - job.added;
  const bool is_first_stage = job.is_pipeline && job.validated == 0;
  if (job.added == job.validated && !is_first_stage) note_sequence(figures_.added, remaining);
  schedule({.op = Op::add_tasks,
            .due = now,
            .job = id,
            .task = job.added,
            .count = next_batch(remaining, is_first_stage ? 0 : scenario_.batch_size),
            .priority = job.spec.priority});
}

void Cluster::on_configured(const Request& request, const Reply& reply, Duration now) {
  Job& job = jobs_.at(request.job);
  if (!reply.ok) {
    if (reply.gave_up || (request.op == Op::submit && !job.is_pipeline && !job.is_giant)) {
      return abandon(request.job, now);
    }
    return resend(request, now);
  }
  if (request.op == Op::add_tasks) {
    job.added += request.count;
    ledger_.tasks_added += request.count;
  }
  if (job.added < job.spec.tasks) return configure(request.job, now);
  if (request.op == Op::add_tasks && !job.spec.edges.empty()) {
    return schedule(
        {.op = Op::add_dependencies, .due = now, .job = request.job, .edges = &job.spec.edges});
  }
  note_sequence(figures_.validated, job.added - job.validated);
  to_validate_.push_back(request.job);
  if (to_validate_.size() == 1) validate_next(now);
}

void Cluster::abandon(std::int64_t id, Duration now) {
  Job& job = jobs_.at(id);
  job.waiting_since.reset();
  job.is_abandoned = true;
  if (pace_ && !job.is_giant) pace_->note_validated(job.spec.tasks - job.validated);
  if (job.added == 0) return retire(id, now + scenario_.poll_interval);
  schedule({.op = Op::cancel, .due = now, .job = id});
}

void Cluster::retire(std::int64_t id, Duration now) {
  const auto job = jobs_.extract(id);
  if (job && job.mapped().is_pipeline) start_pipeline(now);
}

// For a job that another rank submitted, or that this one has forgotten.
const TraceJob* Cluster::recorded(std::int64_t id) const {
  if (scenario_.steady_rate) return nullptr;  // its jobs are drawn at random
  const auto nth = static_cast<std::size_t>(id - ledger_.first_job);
  return share_.ranks > 1 && replay_ && nth < replay_->jobs ? &replay_->trace->jobs[nth] : nullptr;
}

void Cluster::validate_next(Duration now) {
  if (to_validate_.empty()) return;
  const Job& job = jobs_.at(to_validate_.front());
  schedule({.op = Op::validate,
            .due = now,
            .job = to_validate_.front(),
            .task = job.validated,
            .count = next_batch(job.added - job.validated, scenario_.validate_batch)});
}

void Cluster::on_validated(const Request& request, const Reply& reply, Duration now) {
  Job& job = jobs_.at(request.job);
  if (reply.ok) {
    job.validated += request.count;
    figures_.tasks_validated += request.count;
    if (pace_ && !job.is_giant) pace_->note_validated(request.count);
    wake(request.count, now);
  }
  if (reply.gave_up) {
    to_validate_.pop_front();
    abandon(request.job, now);
  } else if (job.validated == job.added) {
    to_validate_.pop_front();
    const double waited_ms = to_ms(now - *std::exchange(job.waiting_since, std::nullopt));
    if (job.is_pipeline && job.validated > scenario_.stage_tasks) turn_around_ms_.record(waited_ms);
    if (!job.is_pipeline && !job.is_giant) validation_ms_.record(waited_ms);
    if (job.spec.cancel_after) {
      schedule({.op = Op::cancel, .due = now + *job.spec.cancel_after, .job = request.job});
    } else if (share_.ranks > 1) {
      jobs_.erase(request.job);  // its end may come on another rank
    }
  }
  validate_next(now);
}

void Cluster::claim(std::int32_t slot, Duration due, bool is_poll, Duration late) {
  Slot& state = slots_[slot];
  if (!state.may_be_claimed)
    state.allocation = std::exchange(next_allocation_, next_allocation_ + share_.ranks);
  schedule({.op = Op::claim,
            .may_repeat = state.may_be_claimed,
            .is_poll = is_poll,
            .due = due,
            .late = late,
            .allocation = state.allocation,
            .slot = slot,
            .node = static_cast<std::int32_t>(share_.number(slot % share_.of(scenario_.nodes)))});
}

void Cluster::wake(std::int64_t slots, Duration now, bool is_poll) {
  for (; !pace_ && slots > 0 && !idle_slots_.empty(); --slots) {
    claim(idle_slots_.back(), now, is_poll);
    idle_slots_.pop_back();
  }
}

void Cluster::on_claimed(const Request& request, const Reply& reply, Duration now) {
  Slot& slot = slots_[request.slot];
  slot.may_be_claimed = !reply.ok;
  if (!reply.ok) return claim(request.slot, now + scenario_.poll_interval);
  // A slot that has nothing to run is idle, which is no fault of the store's.
  const std::optional<Duration> empty_since = std::exchange(slot.empty_since, std::nullopt);
  if (!reply.found) return idle_slots_.push_back(request.slot);
  if (empty_since) slot_gap_ms_.record(to_ms(now - *empty_since));
  if (request.is_poll) wake(1, now, true);

  const auto known = jobs_.find(reply.job);
  const Job* job = known == jobs_.end() ? nullptr : &known->second;
  const Fate fate = fate_of(reply, scenario_, job ? job->spec.recorded : recorded(reply.job),
                            replay_ ? replay_->speed : 1, seed_);
  const bool has_more_stages =
      job && job->is_pipeline && reply.task / scenario_.stage_tasks < scenario_.stages - 1;
  const Request finish{.op = Op::finish,
                       .end = fate.end,
                       .may_end_job = !has_more_stages,
                       .due = now + fate.run_time,
                       .job = reply.job,
                       .allocation = slot.allocation,
                       .task = reply.task,
                       .slot = request.slot};
  if (!job || !job->is_wide || reply.attempt > 0) return schedule(finish);
  for (const Request& held : wide_job_.hold(finish, now)) schedule(held);
}

void Cluster::on_finished(const Request& request, const Reply& reply, Duration now) {
  if (!reply.ok) return resend(request, now);
  ++ledger_.attempts_ended;
  figures_.tasks_finished += request.end == TaskEnd::failed_for_now ? 0 : 1;
  figures_.jobs_ended += reply.unfinished == 0 ? 1 : 0;
  const bool needs_turn = pace_ && request.end != TaskEnd::failed_for_now;
  needs_turn ? await_turn(request.slot, now) : claim(request.slot, now);
  wake(reply.released, now);
  if (!request.may_end_job) {
    return schedule(
        {.op = Op::count_siblings, .due = now, .job = request.job, .task = request.task});
  }
  const auto job = reply.unfinished == 0 ? jobs_.find(request.job) : jobs_.end();
  if (job == jobs_.end()) return;
  // Tasks can end before the validator hears that it released them.
  if (job->second.waiting_since) {
    job->second.spec.cancel_after = Duration();
    return;
  }
  retire(request.job, now);
}

void Cluster::on_counted(const Request& request, const Reply& reply, Duration now) {
  if (!reply.ok) return resend(request, now);
  const auto known = jobs_.find(request.job);
  if (known == jobs_.end() || known->second.is_abandoned) return;
  Job& job = known->second;
  const bool is_current_stage = request.task >= job.spec.tasks - scenario_.stage_tasks;
  if (reply.unfinished > 0 || !is_current_stage) return;
  if (job.validated < job.added) {  // the validator's reply is still to come
    if (job.waiting_since) resend(request, now);
    return;
  }
  job.spec.tasks += static_cast<std::int32_t>(scenario_.stage_tasks);
  job.waiting_since = job.last_task_end;
  configure(request.job, now);
}

void Cluster::start_measuring(Duration now) {
  figures_ = {};
  validation_ms_ = turn_around_ms_ = slot_gap_ms_ = {};
  // Above every other priority, so that it takes each slot that comes free.
  if (const auto tasks = static_cast<std::int32_t>(scenario_.wide_tasks)) {
    admit({.spec = {.at = now, .tasks = tasks, .priority = 9}, .is_wide = true});
  }
  if (scenario_.giant_tasks == 0) return;
  // Below every other priority, so that its tasks starve no one: only validation is in question.
  admit({.spec = {.at = now + scenario_.giant_at,
                  .tasks = static_cast<std::int32_t>(scenario_.giant_tasks),
                  .priority = -1},
         .is_giant = true});
}

Ledger Cluster::ledger() const {
  Ledger ledger = ledger_;
  for (const Slot& slot : slots_) ledger.held_allocations.push_back(slot.allocation);
  return ledger;
}

}  // namespace headroom::loadgen
