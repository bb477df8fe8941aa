#include "engine/job.hpp"

#include <algorithm>
#include <utility>

#include "core/lists.hpp"
#include "engine/replica.hpp"
#include "simd/targets.hpp"

namespace longtau {

struct Job::State {
  const Point& point;
  std::uint64_t first;
  std::uint64_t count;
  std::size_t lanes;
  Wiring wiring;
  std::uint64_t started = 0;
  std::vector<std::unique_ptr<Replica>> active;
  JobSums finished;
  simd::Buffer buffer;
  std::vector<double*> rows;  ///< for each lane, those of all channels
  std::vector<Path*> paths;
  std::vector<Block> blocks;
};

Job::Job(const Point& point, std::uint64_t first, std::uint64_t count)
    : state_(new State{point, first, count, std::min<std::uint64_t>(cost_of(point).lanes, count), Wiring(point)}) {
  // Rows a power of two apart would compete for the same cache sets.
  constexpr std::size_t stride = Model::block + simd::max_width;
  State& s = *state_;
  const auto channels = std::span(s.wiring.stages).first(point.shape.channels.size());
  const auto is_read = [&](const Stage& stage) { return &stage == channels.data() || stage.is_read(); };
  s.buffer.resize(s.lanes * std::ranges::count_if(channels, is_read) * stride);
  for (std::size_t lane = 0, row = 0; lane < s.lanes; ++lane) {
    for (const Stage& stage : channels) s.rows.push_back(is_read(stage) ? &s.buffer[row++ * stride] : nullptr);
  }
  s.finished.analyses.resize(point.analyses.size());
}

Job::~Job() = default;

bool Job::advance() {
  State& s = *state_;
  while (s.active.size() < s.lanes && s.started < s.count)
    s.active.push_back(std::make_unique<Replica>(s.point, s.wiring, s.first + s.started++));
  const std::size_t channels = s.point.shape.channels.size();
  s.paths.clear();
  s.blocks.clear();
  for (const auto& replica : s.active) {
    if (replica->wanted() == 0) continue;
    s.blocks.push_back({std::span(s.rows).subspan(s.paths.size() * channels, channels), replica->wanted()});
    s.paths.push_back(replica->path());
  }
  if (!s.paths.empty()) s.point.model->fill(s.paths, s.blocks);
  auto block = s.blocks.begin();
  for (auto& replica : s.active) {
    if (replica->wanted() > 0) replica->consume(*block++);
    if (replica->wanted() > 0) continue;
    replica->finish(s.finished);
    replica.reset();
  }
  std::erase(s.active, nullptr);
  return !s.active.empty() || s.started < s.count;
}

JobSums Job::collect() { return std::move(state_->finished); }

double Job::progress() const {
  const State& s = *state_;
  auto done = static_cast<double>(s.started - s.active.size());
  for (const auto& replica : s.active) done += replica->progress();
  return s.count == 0 ? 1 : done / static_cast<double>(s.count);
}

void Job::archive(Archive& archive) {
  State& s = *state_;
  std::vector<std::uint64_t> indices = mapped(s.active, &Replica::index);
  archive(s.started, s.finished, indices);
  if (archive.restoring()) {
    if (indices.size() > s.lanes || s.started > s.count) throw Failure("the checkpoint is of another job");
    s.active.clear();
    for (const std::uint64_t index : indices) s.active.push_back(std::make_unique<Replica>(s.point, s.wiring, index));
  }
  for (const auto& replica : s.active) archive(*replica);
}

JobSums run_job(const Point& point, std::uint64_t first, std::uint64_t count, const JobWatcher& watch) {
  Job job(point, first, count);
  while (job.advance()) {
    if (watch) watch(job);
  }
  return job.collect();
}

std::string instruction_set() { return simd::current_target(); }

}  // namespace longtau
