// H of one series of fractional noise by likelihood, against its length.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "longtau/rng.hpp"
#include "methods/likelihood/hurst.hpp"
#include "numerics/fractional_noise.hpp"

namespace longtau::likelihood {
namespace {

/// Several series take turns, since some make the choice of a family try more than others.
void hurst(benchmark::State& state, const Settings& settings) {
  const auto length = static_cast<std::size_t>(state.range(0));
  std::vector<std::vector<double>> all(std::clamp<std::size_t>(3'200'000 / length, 2, 200),
                                       std::vector<double>(length));
  const auto design = ExactNoise::design(0.7, length);
  simd::Buffer work;
  for (std::size_t i = 0; i < all.size(); ++i) {
    design->generate(Rng(0, i), work);
    design->read(work, 0, all[i]);
  }
  std::size_t turn = 0;
  for ([[maybe_unused]] auto round : state) {
    const Replica replica = summarise(all[turn++ % all.size()], settings);
    benchmark::DoNotOptimize(estimate_hurst({&replica, 1}, settings));
  }
}

void lengths(benchmark::internal::Benchmark* runs) {
  runs->Arg(1600)->Arg(16'000)->Arg(160'000)->Arg(1'600'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(hurst, fgn, Settings{.family = Family::fgn})->Apply(lengths);
BENCHMARK_CAPTURE(hurst, chosen, Settings{})->Apply(lengths);
BENCHMARK_CAPTURE(hurst, measured_steps, Settings{.reading = Reading::steps, .noise_likely = true})
    ->Arg(100)
    ->Apply(lengths);

}  // namespace
}  // namespace longtau::likelihood
