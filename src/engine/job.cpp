#include "engine/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/channels.hpp"
#include "engine/tap.hpp"
#include "simd/series.hpp"
#include "simd/targets.hpp"

namespace longtau {
namespace {

/// Which analyses stream a channel, as their own or as their partner, and whether others need all of it at once.
struct Readers {
  Channel channel;
  std::vector<std::size_t> own;
  std::vector<std::size_t> partner;
  bool kept = false;

  bool empty() const { return own.empty() && partner.empty() && !kept; }
};

/// In the order of channels_of().
using Wiring = std::vector<Readers>;

Wiring wire(const Point& point) {
  Wiring wiring;
  for (Channel& channel : channels_of(point.shape)) {
    Readers& readers = wiring.emplace_back(Readers{std::move(channel)});
    for (std::size_t a = 0; a < point.analyses.size(); ++a) {
      const BoundAnalysis& bound = point.analyses[a];
      const bool own = bound.channel.name == readers.channel.name;
      const bool partner = bound.analysis->partner() == readers.channel.name;
      if (bound.whole() != nullptr) {
        readers.kept = readers.kept || own || partner;
        continue;
      }
      if (own) readers.own.push_back(a);
      if (partner) readers.partner.push_back(a);
    }
  }
  return wiring;
}

/// A replica in flight: its path, and the way from its samples to its analyses.
class Replica {
 public:
  Replica(const Point& point, const Wiring& wiring, std::uint64_t index)
      : point_(&point),
        shape_(&point.shape),
        wiring_(&wiring),
        index_(index),
        path_(point.model->start(Rng(point.stream, index))),
        derivers_(point.shape.paired ? 2 : 1, Deriver(point.shape)),
        kept_(wiring.size()),
        burn_in_(static_cast<double>(point.shape.burn_in) * (point.shape.ends_by_windows ? point.shape.dt : 1)) {
    for (const BoundAnalysis& bound : point.analyses) taps_.emplace_back(bound, index);
    for (std::size_t c = 0; c < wiring.size(); ++c) kept_[c].reserve(wiring[c].kept ? wiring[c].channel.length : 0);
  }

  std::uint64_t index() const { return index_; }
  Path* path() const { return path_.get(); }

  std::size_t wanted() const {
    if (shape_->ends_by_windows) return Model::block;
    return std::min<std::uint64_t>(Model::block, shape_->burn_in + shape_->length - steps_);
  }

  double progress() const {
    if (shape_->ends_by_windows) return share(derivers_[0].windows(), shape_->windows);
    return share(steps_, shape_->burn_in + shape_->length);
  }
  bool done() const { return shape_->ends_by_windows ? derivers_[0].windows() == shape_->windows : wanted() == 0; }

  /// Takes the block that the model has written to `row`.
  void consume(std::span<double> row) {
    if (!shape_->gaps && !shape_->checked && !simd::all_finite(row)) {
      const std::size_t at = std::ranges::find_if(row, [](double x) { return !std::isfinite(x); }) - row.begin();
      throw Failure(fmt::format("replica {} diverged: its value at step {} is {}", index_, steps_ + at + 1, row[at]));
    }
    const std::size_t skipped = burn(row);
    steps_ += skipped + route(0, row.subspan(skipped));
    if (!shape_->paired) return;
    path_->fill_second(row);
    route(1, row.subspan(skipped));
  }

  ReplicaResult finish() {
    ReplicaResult result{index_, steps_, path_->tallies()};
    for (std::size_t a = 0; a < taps_.size(); ++a) {
      const BoundAnalysis& bound = point_->analyses[a];
      result.analyses.push_back(taps_[a].finish(kept(bound.channel.name), kept(bound.analysis->partner())));
    }
    return result;
  }

  void archive(Archive& a) {
    a(steps_, burn_in_, *path_, kept_);
    for (Deriver& deriver : derivers_) a(deriver);
    for (Tap& tap : taps_) a(tap);
  }

 private:
  static double share(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
  }

  /// How many of the samples still belong to the burn-in.
  std::size_t burn(std::span<const double> samples) {
    std::size_t count = 0;
    for (; burn_in_ > 0 && count < samples.size(); ++count) burn_in_ -= shape_->ends_by_windows ? samples[count] : 1;
    return count;
  }

  std::size_t route(std::size_t series, std::span<const double> samples) {
    const std::size_t each = wiring_->size() / derivers_.size();
    const std::size_t direct = series * each;
    if (each > 1 && (shape_->ends_by_windows || !(*wiring_)[direct + 1].empty())) {
      const auto sink = [this, direct](std::span<const double> derived) { deliver(direct + 1, derived); };
      samples = samples.first(derivers_[series].push(samples, sink));
    }
    deliver(direct, samples);
    return samples.size();
  }

  void deliver(std::size_t channel, std::span<const double> samples) {
    const Readers& readers = (*wiring_)[channel];
    for (const std::size_t a : readers.own) taps_[a].push(samples);
    for (const std::size_t a : readers.partner) taps_[a].push_partner(samples);
    if (readers.kept) kept_[channel].insert(kept_[channel].end(), samples.begin(), samples.end());
  }

  std::span<const double> kept(const std::string& name) const {
    for (std::size_t c = 0; c < kept_.size(); ++c) {
      if ((*wiring_)[c].channel.name == name) return kept_[c];
    }
    return {};
  }

  const Point* point_;
  const Shape* shape_;
  const Wiring* wiring_;
  std::uint64_t index_;
  std::unique_ptr<Path> path_;
  std::vector<Deriver> derivers_;
  std::vector<std::vector<double>> kept_;  ///< by channel
  std::vector<Tap> taps_;
  std::uint64_t steps_ = 0;
  double burn_in_;  ///< samples or time still to be dropped
};

}  // namespace

struct Job::State {
  const Point& point;
  std::uint64_t first;
  std::uint64_t count;
  std::size_t lanes;
  Wiring wiring;
  std::uint64_t started = 0;
  std::vector<Replica> flying;
  std::vector<ReplicaResult> finished;
  simd::Buffer block;
  std::vector<Path*> paths;
  std::vector<double*> rows;
};

Job::Job(const Point& point, std::uint64_t first, std::uint64_t count)
    : state_(new State{point, first, count, std::min<std::uint64_t>(cost_of(point).lanes, count), wire(point)}) {
  // Rows a power of two apart would compete for the same cache sets.
  constexpr std::size_t stride = Model::block + simd::max_width;
  state_->block.resize(state_->lanes * stride);
  for (std::size_t lane = 0; lane < state_->lanes; ++lane) state_->rows.push_back(&state_->block[lane * stride]);
}

Job::~Job() = default;

bool Job::advance() {
  State& s = *state_;
  // Replicas of a fixed length end together; the others hand their lane to the next in line.
  while (s.flying.size() < s.lanes && s.started < s.count)
    s.flying.emplace_back(s.point, s.wiring, s.first + s.started++);
  if (s.flying.empty()) return false;

  const std::size_t count = s.flying.front().wanted();
  s.paths.clear();
  for (const Replica& replica : s.flying) s.paths.push_back(replica.path());
  if (count > 0) s.point.model->fill(s.paths, std::span(s.rows).first(s.paths.size()), count);
  for (std::size_t lane = 0; lane < s.flying.size(); ++lane) {
    Replica& replica = s.flying[lane];
    if (count > 0) replica.consume({s.rows[lane], count});
    if (replica.done()) s.finished.push_back(replica.finish());
  }
  std::erase_if(s.flying, [](const Replica& replica) { return replica.done(); });
  return !s.flying.empty() || s.started < s.count;
}

std::vector<ReplicaResult> Job::collect() { return std::exchange(state_->finished, {}); }

double Job::progress() const {
  const State& s = *state_;
  auto done = static_cast<double>(s.started - s.flying.size());
  for (const Replica& replica : s.flying) done += replica.progress();
  return s.count == 0 ? 1 : done / static_cast<double>(s.count);
}

void Job::archive(Archive& archive) {
  State& s = *state_;
  std::vector<std::uint64_t> indices;
  for (const Replica& replica : s.flying) indices.push_back(replica.index());
  archive(s.started, s.finished, indices);
  if (archive.restoring()) {
    if (indices.size() > s.lanes || s.started > s.count) throw Failure("the checkpoint is of another job");
    s.flying.clear();
    for (const std::uint64_t index : indices) s.flying.emplace_back(s.point, s.wiring, index);
  }
  for (Replica& replica : s.flying) archive(replica);
}

std::vector<ReplicaResult> run_job(const Point& point, std::uint64_t first, std::uint64_t count) {
  Job job(point, first, count);
  while (job.advance()) {
  }
  std::vector<ReplicaResult> results = job.collect();
  std::ranges::sort(results, {}, &ReplicaResult::replica);
  return results;
}

std::string instruction_set() { return simd::current_target(); }

}  // namespace longtau
