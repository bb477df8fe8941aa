#include "sweep/dispatcher.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <map>
#include <utility>

#include "models/data_file.hpp"

namespace longtau {
namespace {

/// The work that a thread may have queued. Near the end it is less, so that no rank hoards the last jobs.
constexpr double most_queued_seconds = 0.1;
/// No report waits longer than this to be sent or taken, which leaves most of a quarter second to the journal.
constexpr double longest_delay = 0.02;
constexpr double longest_master_sleep = 0.002;
/// Requests carry checkpoints and sums. No more are made while so much waits to be sent.
constexpr std::size_t most_unsent_bytes = 4 << 20;
constexpr std::size_t most_messages_per_step = 256;
constexpr std::size_t most_bytes_per_step = 1 << 20;

/// MPI has no way to wait without spinning, so ranks sleep between polls: briefly just after a message, when the next
/// is likely, and longer as the quiet goes on.
double poll_interval(const Link& link, const Stopwatch& quiet, double longest) {
  constexpr double shortest = 0.0002;
  return link.busy() ? shortest : std::clamp(quiet.seconds() / 2, shortest, longest);
}

}  // namespace

Dispatcher::Dispatcher(Master& master, const Catalogue& catalogue, WorkerSettings settings, Link* link)
    : master_(master),
      settings_(settings),
      link_(link && link->size() > 1 ? link : nullptr),
      pool_(catalogue),
      loads_(link_ ? link_->size() : 1) {
  for (std::size_t rank = 0; rank < loads_.size(); ++rank) needs_.insert(need_of(rank));
}

Dispatcher::Need Dispatcher::need_of(std::size_t rank) const {
  return {loads_[rank].requests >= settings_.threads, loads_[rank].microseconds, rank};
}

void Dispatcher::change_load(std::size_t rank, std::int64_t microseconds) {
  auto need = needs_.extract(need_of(rank));
  microseconds > 0 ? ++loads_[rank].requests : --loads_[rank].requests;
  loads_[rank].microseconds += microseconds;
  need.value() = need_of(rank);
  needs_.insert(std::move(need));
}

void Dispatcher::send_requests() {
  std::map<std::size_t, std::vector<JobRequest>> requests;
  const double queue_limit = std::min(most_queued_seconds * static_cast<double>(settings_.threads),
                                      master_.queued_seconds() / static_cast<double>(4 * loads_.size()));
  for (std::size_t unsent = link_ ? link_->unsent_bytes() : 0; unsent < most_unsent_bytes;) {
    const auto [all_busy, microseconds, rank] = *needs_.begin();
    if (all_busy && static_cast<double>(microseconds) >= queue_limit * 1e6) break;
    std::optional<JobRequest> request = master_.next_request();
    if (!request) break;
    const auto weight = 1 + static_cast<std::int64_t>(1e6 * std::min(request->seconds, most_queued_seconds));
    out_[request->id] = weight;
    change_load(rank, weight);
    if (rank != 0) {
      unsent += request->checkpoint.size();
      for (const std::string& entry : request->stored) unsent += entry.size();
    }
    requests[rank].push_back(std::move(*request));
  }
  for (auto& [rank, batch] : requests) send(rank, {settings_, false, std::move(batch)});
}

void Dispatcher::send(std::size_t rank, RequestBatch batch) {
  rank == 0 ? pool_.submit(std::move(batch)) : link_->send(rank, encode(batch));
}

void Dispatcher::stop() {
  if (stopping_) return;
  stopping_ = true;
  // Every rank now sends a checkpoint. Left to itself, the allocator would keep more of that memory the more there are.
  if (link_) mallopt(M_MMAP_THRESHOLD, most_bytes_per_step);
  for (std::size_t rank = 0; rank < loads_.size(); ++rank) send(rank, {settings_, true, {}});
}

void Dispatcher::take(std::size_t rank, std::vector<JobReport> reports) {
  for (JobReport& report : reports) {
    if (report.last) change_load(rank, -out_.extract(report.id).mapped());
    master_.take(std::move(report));
  }
}

bool Dispatcher::step() {
  if (!stopping_) send_requests();
  if (out_.empty() && !(link_ && link_->unsent_bytes() > 0)) return false;
  std::size_t messages = 0;
  for (std::size_t bytes = 0; link_ && messages < most_messages_per_step && bytes < most_bytes_per_step; ++messages) {
    std::optional<Link::Message> message = link_->poll();
    if (!message) break;
    if (message->bytes.empty()) throw Failure(fmt::format("rank {} left before its work was done", message->from));
    bytes += message->bytes.size();
    auto reply = decode<ReportBatch>(std::exchange(message->bytes, {}));
    take(message->from, std::move(reply.reports));
    if (reply.signalled) stop();
    quiet_.restart();
  }
  const bool called = pool_.wait(messages > 0 ? 0
                                 : link_      ? poll_interval(*link_, quiet_, longest_master_sleep)
                                              : longest_delay);
  if (called || taken_.seconds() >= longest_delay) {
    take(0, pool_.take_reports());
    taken_.restart();
  }
  return true;
}

void serve_sweep(Link& link, const Catalogue& catalogue, const std::atomic<bool>* stop) {
  const auto open_files = DataFile::keep_open(catalogue.cache);
  ThreadPool pool(catalogue);
  Stopwatch quiet;
  Stopwatch taken;
  bool begun = false;
  bool signalled = false;
  while (true) {
    while (const std::optional<Link::Message> message = link.poll()) {
      if (message->bytes.empty()) return;
      auto batch = decode<RequestBatch>(message->bytes);
      if (!std::exchange(begun, true)) link.claim_cores(batch.settings.threads);
      pool.submit(std::move(batch));
    }
    const bool called = pool.wait(poll_interval(link, quiet, longest_delay / 2));
    if (!called && taken.seconds() < longest_delay) continue;
    taken.restart();
    ReportBatch reply{!signalled && stop && *stop, pool.take_reports()};
    if (!reply.signalled && reply.reports.empty()) continue;
    signalled = signalled || reply.signalled;
    link.send(0, encode(reply));
    if (called) quiet.restart();
  }
}

}  // namespace longtau
