#include "engine/tap.hpp"

#include <algorithm>
#include <limits>

#include "engine/channels.hpp"

namespace longtau {
namespace {

/// Sixteen blocks leave the jackknife enough degrees of freedom while keeping them long. A short series gets fewer.
constexpr std::uint64_t blocks = 16;

std::uint64_t first_block_size(std::uint64_t length) {
  constexpr std::uint64_t short_block = 128;
  return std::max({(length + blocks - 1) / blocks, std::min(short_block, (length + 7) / 8), std::uint64_t{1}});
}

}  // namespace

Tap::Tap(const BoundAnalysis& bound, std::uint64_t replica)
    : bound_(&bound),
      reads_(replica == 0 || !bound.analysis->first_replica_only()),
      block_size_(std::numeric_limits<std::uint64_t>::max()) {
  if (reads_) accumulator_ = bound.analysis->start();
  if (replica == 0 && !bound.analysis->first_replica_only()) block_size_ = first_block_size(bound.channel.length);
}

template <class Action>
void Tap::guarded(Action action) {
  if (!reads_ || !sums_.failure.empty()) return;
  try {
    action();
  } catch (const Failure& failure) {
    sums_ = {{}, failure.what()};
  }
}

void Tap::push(std::span<const double> samples) {
  guarded([&] {
    while (!samples.empty()) {
      if (filled_ == block_size_) cut();
      const std::size_t count = std::min<std::uint64_t>(samples.size(), block_size_ - filled_);
      feed(samples.first(count));
      samples = samples.subspan(count);
      filled_ += count;
    }
  });
}

void Tap::push_partner(std::span<const double> samples) {
  guarded([&] { accumulator_->push_partner(samples); });
}

void Tap::feed(std::span<const double> samples) {
  if (!bound_->channel.gaps) return accumulator_->push(samples);
  split_at_gaps(
      samples, [&](std::span<const double> run) { accumulator_->push(run); },
      [&](std::size_t missing) { accumulator_->gap(missing); });
}

void Tap::cut() {
  std::vector<Sums>& parts = sums_.parts;
  if (Sums sums = accumulator_->take(); !sums.empty()) parts.push_back(std::move(sums));
  filled_ = 0;
  if (parts.size() < 2 * blocks) return;
  // The series is longer than was guessed.
  for (std::size_t i = 0; i < blocks; ++i) parts[i] = merge(*bound_->analysis, {parts[2 * i], parts[2 * i + 1]});
  parts.resize(blocks);
  block_size_ *= 2;
}

ReplicaSums Tap::finish(std::span<const double> whole, std::span<const double> whole_partner) {
  guarded([&] {
    if (accumulator_) accumulator_->finish();
    std::vector<Sums>& parts = sums_.parts;
    Sums last = accumulator_ ? accumulator_->take() : bound_->whole()->analyse(whole, whole_partner);
    if (last.empty()) return;
    if (parts.empty() || filled_ >= block_size_ / 2) return parts.push_back(std::move(last));
    parts.back() = merge(*bound_->analysis, {parts.back(), last});
  });
  return std::move(sums_);
}

void Tap::archive(Archive& a) {
  a(block_size_, filled_, sums_);
  if (accumulator_) accumulator_->archive(a);
}

}  // namespace longtau
