#include "methods/reconstruct/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "longtau/error.hpp"

namespace longtau::reconstruction {
namespace {

struct PowerSums {
  double sum = 0;
  double squares = 0;

  void add(double x) {
    sum += x;
    squares += x * x;
  }
};

/// Finds the offset of all kicks that makes them most like a two-piece half-normal. It tries every offset, since the
/// three moments of a kick allow up to three and the likelihood has a peak near each.
class OffsetScan {
 public:
  void add(std::size_t context, double kick) {
    const double bin = std::clamp((kick + reach) / width + 1, 0.0, static_cast<double>(bins));
    histogram_[static_cast<std::size_t>(bin) * contexts + shorten(context, order)] += 1;
  }

  /// `mean` and `variance` are those of the kicks that were added.
  double best(double count, double mean, double variance) const {
    Kicks kicks(order);
    for (std::size_t i = 0; i < histogram_.size(); ++i) kicks.add(i % contexts, true, histogram_[i]);
    double best = 0;
    double most = -std::numeric_limits<double>::infinity();
    for (std::size_t bin = 0; bin < bins; ++bin) {
      for (std::size_t context = 0; context < contexts; ++context) {
        kicks.add(context, true, -histogram_[bin * contexts + context]);
        kicks.add(context, false, histogram_[bin * contexts + context]);
      }
      const double offset = static_cast<double>(bin) * width - reach;
      const double likelihood = kicks.log_likelihood() - count / 2 * std::log(variance + std::pow(mean - offset, 2));
      if (likelihood > most) {
        most = likelihood;
        best = offset;
      }
    }
    return best;
  }

 private:
  // Kicks that all go one way have their jump 1.32 standard deviations from their mean.
  static constexpr double reach = 2;
  static constexpr std::size_t bins = 2048;
  static constexpr double width = 2 * reach / bins;
  // A mixture of patterns has its jump in the same place, so a low order will do.
  static constexpr int order = 3;
  static constexpr std::size_t contexts = context_count(order);

  std::vector<double> histogram_ = std::vector<double>((bins + 1) * contexts);
};

}  // namespace

Fit::Fit(Steps all_steps, Walls known_walls) : steps(std::move(all_steps)), walls(known_walls) {
  std::vector<PowerSums> cells(steps.grid.cells());
  for (const Step& step : steps.all) cells[step.cell].add(step.change);
  std::vector<Observation> means;
  std::vector<Observation> logarithms;
  for (const CellPoint& at : steps.centres) {
    const double count = steps.counts[at.cell];
    const double mean = cells[at.cell].sum / count;
    const double variance = cells[at.cell].squares / count - mean * mean;
    const double y = steps.grid.level(at);
    const bool noisy = variance > 1e-10 * mean * mean + 1e-30 * y * y;
    means.push_back({at, mean, 0});
    logarithms.push_back({at, noisy ? std::log(variance) : 0, noisy ? (count - 1) / 2 : 0});
    // A few steps of a rounded series may be equal by chance.
    if (!noisy && count >= 8) {
      throw Failure(fmt::format("the steps from y = {:.4g} are all equal: the series has no noise there", y));
    }
  }
  set_variance(logarithms);
  for (Observation& o : means) o.weight = steps.counts[o.at.cell] * std::pow(precision(o.at), 2);
  drift = Smooth(steps.grid, choose_pieces(steps.grid, means), means).curve;
}

Kicks Fit::kicks() const {
  Kicks kicks(steps.depth);
  for (const Step& step : steps.all) kicks.add(step.context, step.change > drift(step.place()));
  return kicks;
}

KickSizes Fit::sizes() const {
  KickSizes sizes;
  for (const Step& step : steps.all) sizes.add(kick(step));
  return sizes;
}

Estimate Fit::diffusion_growth(CellPoint at) const {
  const Smooth& fitted = *log_variance_;
  const double error = fitted.gram.error(fitted.basis, at.cell, fitted.basis.growth_weights(fitted.curve, at));
  return {fitted.curve.slope(at) / steps.grid.width(at.cell), error / steps.grid.width(at.cell)};
}

double Fit::long_run_variance(const std::function<double(double)>& of) const {
  const auto length = static_cast<std::size_t>(std::sqrt(static_cast<double>(steps.all.size())));
  const std::size_t batches = steps.all.size() / length;
  PowerSums totals;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    double total = 0;
    for (const Step& step : std::span(steps.all).subspan(batch * length, length)) total += of(kick(step));
    totals.add(total);
  }
  const auto count = static_cast<double>(batches);
  return (totals.squares / count - std::pow(totals.sum / count, 2)) / static_cast<double>(length);
}

void Fit::set_law(const LawFit& law) {
  law_ = law;
  for (double& x : precision_) x /= law.scale;
  refit_diffusion();
}

std::vector<Observation> Fit::drift_weights() const {
  std::vector<Observation> weights;
  weights.reserve(steps.centres.size());
  for (const CellPoint& at : steps.centres) {
    weights.push_back({at, 0, steps.counts[at.cell] * law().information() * std::pow(precision(at), 2)});
  }
  return weights;
}

void Fit::set_variance(const std::vector<Observation>& logarithms) {
  // Twice the pieces that are called for leave a bias far below the error.
  const std::size_t count = std::min(2 * choose_pieces(steps.grid, logarithms), steps.grid.most_pieces());
  const Curve& curve = log_variance_.emplace(steps.grid, count, logarithms).curve;
  precision_.resize(steps.grid.edges.size());
  for (std::size_t i = 0; i < precision_.size(); ++i) precision_[i] = std::exp(-curve(steps.grid.edge(i)) / 2);
  if (!std::ranges::all_of(precision_, [](double x) { return x > 1e-140 && x < 1e140; })) {
    throw Failure("the steps have no noise at some level, so no diffusion can be fitted");
  }
}

void Fit::update_variance(const std::vector<double>& mean_squares) {
  std::vector<Observation> logarithms;
  for (const CellPoint& at : steps.centres) {
    // A step of Fisher scoring, which is held back where it would overshoot.
    const double square = mean_squares[at.cell];
    const double change = square < 4 ? square - 1 : 3 + std::log(square / 4);
    const double information = law().variance_information();
    logarithms.push_back(
        {at, change / (2 * information) - 2 * std::log(precision(at)), steps.counts[at.cell] * information});
  }
  set_variance(logarithms);
}

void Fit::refit_diffusion() {
  std::vector<double> mean_squares(steps.grid.cells());
  for (const Step& step : steps.all) {
    const double z = kick(step);
    mean_squares[step.cell] += z * law().score(z);
  }
  for (std::size_t cell = 0; cell < mean_squares.size(); ++cell) mean_squares[cell] /= steps.counts[cell];
  update_variance(mean_squares);
}

double Fit::improve() {
  // The mean kick depends on the pattern alone. So a regression on pattern and level gives the drift, up to one
  // multiple of the kick's size that the scan then finds.
  std::vector<double> counts(context_count(steps.depth));
  std::vector<double> means(counts.size());
  std::vector<PowerSums> cells(steps.grid.cells());
  OffsetScan scan;
  const double per_information = 1 / law().information();
  for (const Step& step : steps.all) {
    const double z = kick(step);
    counts[step.context] += 1;
    // Least squares on this is a step of Fisher scoring.
    const double working = law().score(z) * per_information;
    means[step.context] += working;
    cells[step.cell].add(working);
    scan.add(step.context, z);
  }
  for (std::size_t i = 0; i < means.size(); ++i) means[i] /= std::max(counts[i], 1.0);
  std::vector<double> explained(cells.size());
  for (const Step& step : steps.all) explained[step.cell] += means[step.context];

  const auto total = static_cast<double>(steps.all.size());
  PowerSums all;
  for (const PowerSums& cell : cells) all = {all.sum + cell.sum, all.squares + cell.squares};
  const double offset = scan.best(total, all.sum / total, all.squares / total - std::pow(all.sum / total, 2));

  std::vector<Observation> targets = drift_weights();
  for (auto& [at, value, weight] : targets) {
    value = drift(at) + (offset + (cells[at.cell].sum - explained[at.cell]) / steps.counts[at.cell]) / precision(at);
  }
  pieces = choose_pieces(steps.grid, targets);
  Curve next = Smooth(steps.grid, pieces, targets).curve;

  std::vector<double> mean_squares;
  double moved = 0;
  for (const CellPoint& at : steps.centres) {
    const double shift = (next(at) - drift(at)) * precision(at);
    const double count = steps.counts[at.cell];
    mean_squares.push_back((cells[at.cell].squares - 2 * shift * cells[at.cell].sum) / count + shift * shift);
    moved += count * shift * shift;
  }
  drift = std::move(next);
  if (law().normal()) {
    update_variance(mean_squares);
  } else {
    refit_diffusion();
  }
  return std::sqrt(moved / total);
}

void Fit::approach(Rng& rng) {
  const double enough = std::max(0.003, 1.5 / std::sqrt(static_cast<double>(steps.all.size())));
  // Reflections concern too few steps to show in the movement, and take longer to settle.
  const int fewest = walls.any() ? 7 : 3;
  for (int round = 1; round <= 16; ++round) {
    unfold(rng);
    if (improve() < enough && round >= fewest) break;
  }
}

void Fit::unfold(Rng& rng) {
  if (!walls.any()) return;
  const Kicks sides = kicks().shortened(2);
  const auto density = [&](const Step& step, double z) {
    const double up = sides.after[shorten(step.context, sides.order)].chance();
    return (z > 0 ? up : 1 - up) * std::exp(-law().loss(z));
  };
  for (const double wall : {walls.low, walls.high}) {
    if (std::isnan(wall)) continue;
    for (Step& step : steps.all) {
      // Mirroring twice gives the step back, so it does not matter which of the two is stored now.
      Step mirrored = step;
      mirrored.change = 2 * (wall - steps.grid.level(step.place())) - step.change;
      const double z = kick(mirrored);
      if (std::abs(z) > 6) continue;
      const double other = density(step, z);
      if (rng.uniform() * (other + density(step, kick(step))) < other) step = mirrored;
    }
  }
}

Walls Fit::find_walls(const Levels& levels) const {
  std::vector<SideCounts> cells(steps.grid.cells());
  for (const Step& step : steps.all) cells[step.cell].by_side[step.change > drift(step.place()) ? 1 : 0] += 1;
  double below = 0;
  double above = 0;
  for (const CellPoint& at : steps.centres) {
    const double y = steps.grid.level(at) + drift(at);
    below += cells[at.cell].down() * std::erfc(std::max(y - levels.lowest, 0.0) * precision(at) / std::numbers::sqrt2);
    above += cells[at.cell].up() * std::erfc(std::max(levels.highest - y, 0.0) * precision(at) / std::numbers::sqrt2);
  }
  // Without a wall, the number of steps expected beyond a record is at most exponential with mean 1.
  constexpr double too_many = 12;
  Walls found;
  if (below > too_many) found.low = levels.lowest;
  if (above > too_many) found.high = levels.highest;
  return found;
}

}  // namespace longtau::reconstruction
