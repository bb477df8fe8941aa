#include "numerics/detrending.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace longtau {
namespace {

using simd::max_width;

constexpr std::size_t batch_size = simd::Tiles::max_samples;
/// Samples kept from earlier batches, so that windows up to this long can always be fitted directly. A longer run
/// closes at most one window in a batch.
constexpr std::size_t history = batch_size;

/// Differences of running sums lose (tile / n)^order of their precision, so windows below these sizes are never
/// trusted.
constexpr std::array<double, simd::max_detrending_order> shortest_trusted{3, 8, 24, 64, 128};

using Row = simd::Projection::value_type;

/// The orthonormal (Gram) polynomials on n points, in any basis in which `times_x` multiplies by the distance from
/// the middle.
template <class Multiply>
simd::Projection gram_polynomials(double n, std::size_t order, Multiply times_x) {
  const auto coupling = [&](double k) { return k * std::sqrt((n * n - k * k) / (4 * (4 * k * k - 1))); };
  simd::Projection p{};
  p[0][0] = 1 / std::sqrt(n);
  for (std::size_t k = 0; k < order; ++k) {
    p[k + 1] = times_x(p[k]);
    const auto degree = static_cast<double>(k);
    for (std::size_t j = 0; j <= k + 1; ++j) {
      p[k + 1][j] = (p[k + 1][j] - (k > 0 ? coupling(degree) * p[k - 1][j] : 0)) / coupling(degree + 1);
    }
  }
  return p;
}

}  // namespace

WindowPlan::WindowPlan(std::size_t polynomial_order, std::span<const double> sizes, std::optional<std::uint64_t> length)
    : order(polynomial_order) {
  for (std::size_t scale = 0; scale < sizes.size(); ++scale) {
    const double size = sizes[scale];
    // Running sum j weights a sample r steps from the end by b_j = C(r + j, j), and r b_j = (j + 1) (b_{j+1} - b_j).
    const simd::Projection from_sums = gram_polynomials(size, order, [&](const Row& p) {
      Row product{};
      for (std::size_t j = 0; j + 1 < p.size(); ++j) {
        product[j] -= p[j] * (static_cast<double>(j + 1) + (size - 1) / 2);
        product[j + 1] += p[j] * static_cast<double>(j + 1);
      }
      return product;
    });
    const simd::Projection from_powers = gram_polynomials(size, order, [](const Row& p) {
      Row product{};
      std::copy(p.begin(), p.end() - 1, product.begin() + 1);
      return product;
    });
    const auto n = static_cast<std::uint64_t>(size);
    const auto add_run = [&](std::uint64_t start) {
      // A new run also fills the idle lanes after its own.
      if (runs.size() % max_width == 0) groups.emplace_back();
      for (std::size_t lane = runs.size() % max_width; lane < max_width; ++lane) {
        simd::Runs& group = groups.back();
        group.n[lane] = size;
        group.tolerance[lane] = size < shortest_trusted.at(order - 1) ? HUGE_VAL : 1e-7;
        for (std::size_t k = 0; k <= order; ++k) {
          for (std::size_t j = 0; j <= k; ++j) group.projection[k][j][lane] = from_powers[k][j];
        }
      }
      runs.push_back({scale, n, start, from_sums});
    };
    add_run(0);
    if (length && *length % n != 0) add_run(*length % n);
  }
}

Detrender::Detrender(const WindowPlan& plan, Detail detail, Sink sink)
    : plan_(&plan), detail_(detail), sink_(std::move(sink)), open_(plan.groups.size()) {
  for (std::size_t lane = 0; lane < open_.size() * max_width; ++lane)
    begin(lane, static_cast<double>(plan.runs[std::min(lane, plan.runs.size() - 1)].start));
}

inline void Detrender::begin(std::size_t run, double start) {
  simd::OpenWindows& open = open_[run / max_width];
  open.end[run % max_width] = start > 0 ? start : plan_->groups[run / max_width].n[run % max_width];
  open.whole[run % max_width] = start > 0 ? 0 : 1;
  open.before[run % max_width] = frame_.level;
}

void Detrender::push(std::span<const double> samples) {
  while (!samples.empty()) {
    const std::span<const double> part = samples.first(std::min(samples.size(), kept_ + batch_size - buffer_.size()));
    buffer_.insert(buffer_.end(), part.begin(), part.end());
    samples = samples.subspan(part.size());
    if (buffer_.size() == kept_ + batch_size) flush();
  }
}

std::uint64_t Detrender::gap(std::uint64_t missing) {
  flush();
  buffer_.clear();
  kept_ = 0;
  const auto length = static_cast<double>(missing);
  double skipped = 0;
  for (std::size_t group = 0; group < open_.size(); ++group) {
    const simd::PerRun ends = open_[group].end;
    const simd::PerRun whole = open_[group].whole;
    open_[group] = {};
    for (std::size_t lane = 0, run = group * max_width; lane < max_width; ++lane, ++run) {
      const double n = plan_->groups[group].n[lane];
      const double unopened = ends[lane] < length ? std::ceil((length - ends[lane]) / n) : 0;
      if (run < plan_->runs.size()) skipped += whole[lane] + unopened;
      begin(run, ends[lane] + unopened * n - length);
    }
  }
  return static_cast<std::uint64_t>(skipped);
}

void Detrender::flush() {
  if (buffer_.size() == kept_) return;
  const simd::Tiles tiles({&buffer_[kept_], buffer_.size() - kept_}, plan_->order, detail_ == Detail::trends, frame_);
  simd::ClosedWindows closed;
  for (std::size_t run = 0; run < plan_->runs.size(); ++run) {
    if (run % max_width == 0)
      simd::close_windows(tiles, plan_->groups[run / max_width], open_[run / max_width], closed);
    if (closed.count[run % max_width] > 0) report(run, closed);
  }
  kept_ = std::min(buffer_.size(), history);
  buffer_.erase(buffer_.begin(), buffer_.end() - static_cast<std::ptrdiff_t>(kept_));
}

void Detrender::report(std::size_t run, const simd::ClosedWindows& closed) const {
  const WindowPlan::Run& own = plan_->runs[run];
  const std::size_t lane = run % max_width;
  WindowBatch batch{own.scale, static_cast<std::size_t>(closed.count[lane]), closed.squares[lane]};
  std::array<double, simd::ClosedWindows::max_rounds + max_width> residuals;
  std::array<double, simd::ClosedWindows::max_rounds + max_width> trends;
  const auto gather = [&](const auto& rounds, double* to) {
    for (std::size_t round = 0; round < closed.rounds[lane]; ++round) {
      *to = rounds[round][lane];
      to += std::bit_cast<std::uint64_t>(closed.residuals[round][lane]) != 0 ? 1 : 0;
    }
  };
  if (detail_ >= Detail::residuals) gather(closed.residuals, residuals.data());
  if (detail_ >= Detail::trends) gather(closed.trends, trends.data());
  if (const double magnitude = closed.doubt[lane]; magnitude != 0) {
    if (own.n <= history) {
      const auto end = static_cast<std::size_t>(open_[run / max_width].end[lane]);
      simd::fit_windows(&buffer_[buffer_.size() + end - (batch.count + 1) * own.n], own.n, batch.count, plan_->order,
                        own.from_sums, residuals.data(), trends.data());
    } else {
      residuals[0] = batch.squares < 1e-12 * magnitude ? 0 : batch.squares;
    }
    batch.squares = std::accumulate(residuals.begin(), residuals.begin() + batch.count, 0.0);
    batch.flat = std::count(residuals.begin(), residuals.begin() + batch.count, 0.0);
  }
  if (detail_ >= Detail::residuals) batch.residuals = {residuals.data(), batch.count};
  if (detail_ >= Detail::trends) batch.trends = {trends.data(), batch.count};
  sink_(batch);
}

}  // namespace longtau
