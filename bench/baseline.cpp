// What a competent user would write: scalar C++, GSL's ziggurat on taus2, plain loops and FFTW.
//
//     bench_baseline PIPELINE LENGTH REPLICAS [WISDOM_FILE]
//
// Prints the CPU nanoseconds for each step, and a checksum that keeps the work alive. Its clock starts after the
// set-up, so measuring FFTW's plans and computing eigenvalues are free here, while longtau pays for its own.
#include <fftw3.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <numeric>
#include <string>
#include <vector>

namespace {

using Vector = std::vector<double>;

constexpr double hurst = 0.7;
gsl_rng* const rng = gsl_rng_alloc(gsl_rng_taus2);
double checksum = 0;
std::clock_t started = 0;

double normal() { return gsl_ran_gaussian_ziggurat(rng, 1); }

struct RealFft {
  RealFft(std::size_t size, bool forward) : x(fftw_alloc_real(size)), z(fftw_alloc_complex(size / 2 + 1)) {
    const int n = static_cast<int>(size);
    plan = forward ? fftw_plan_dft_r2c_1d(n, x, z, FFTW_MEASURE) : fftw_plan_dft_c2r_1d(n, z, x, FFTW_MEASURE);
  }
  double* x;
  fftw_complex* z;
  fftw_plan plan;
};

class DaviesHarte {
 public:
  explicit DaviesHarte(std::size_t length) : fft_(2 * length, false) {
    for (std::size_t k = 0; k <= length; ++k) {
      const auto lag = static_cast<double>(k);
      fft_.z[k][0] =
          k < 2 ? (k == 0 ? 1 : std::exp2(2 * hurst - 1) - 1)
                : std::pow(lag, 2 * hurst) / 2 *
                      (std::expm1(2 * hurst * std::log1p(1 / lag)) + std::expm1(2 * hurst * std::log1p(-1 / lag)));
      fft_.z[k][1] = 0;
    }
    fftw_execute(fft_.plan);
    for (std::size_t k = 0; k <= length; ++k)
      amplitudes_.push_back(std::sqrt(fft_.x[k] / static_cast<double>((k % length == 0 ? 2 : 4) * length)));
  }

  const double* path() {
    for (std::size_t k = 0; k < amplitudes_.size(); ++k) {
      fft_.z[k][0] = amplitudes_[k] * normal();
      fft_.z[k][1] = amplitudes_[k] * normal();
    }
    fftw_execute(fft_.plan);
    return fft_.x;
  }

 private:
  RealFft fft_;
  Vector amplitudes_;
};

/// DFA of order 2 at 40 scales from 10 to 1e5, from both ends, by sums against orthonormal polynomials.
class Dfa {
 public:
  Dfa() {
    for (int i = 0; i < 40; ++i) {
      const double n = std::round(10 * std::pow(1e4, i / 39.0));
      auto& [linear, square] = bases_.emplace_back();
      for (int j = 0; j < n; ++j) {
        const double t = j - (n - 1) / 2;
        linear.push_back(t / std::sqrt(n * (n * n - 1) / 12));
        square.push_back((t * t - (n * n - 1) / 12) / std::sqrt(n * (n * n - 1) * (n * n - 4) / 180));
      }
    }
  }

  void operator()(const Vector& profile) const {
    for (const auto& [linear, square] : bases_) {
      const std::size_t n = linear.size();
      double sum = 0;
      for (const std::size_t offset : {std::size_t{0}, profile.size() % n}) {
        for (std::size_t start = offset; start + n <= profile.size(); start += n)
          sum += residual(&profile[start], linear.data(), square.data(), n);
      }
      checksum += std::log(sum);
    }
  }

 private:
  static double residual(const double* y, const double* linear, const double* square, std::size_t n) {
    double s0 = 0, s1 = 0, s2 = 0, squares = 0;
#pragma omp simd reduction(+ : s0, s1, s2, squares)
    for (std::size_t t = 0; t < n; ++t) {
      const double v = y[t] - y[0];
      s0 += v;
      s1 += v * linear[t];
      s2 += v * square[t];
      squares += v * v;
    }
    return squares - s0 * s0 / static_cast<double>(n) - s1 * s1 - s2 * s2;
  }

  std::vector<std::pair<Vector, Vector>> bases_;
};

/// Counts, both PDFs and the periodogram of one point process. Returns the steps taken.
template <class Step>
double events(std::size_t length, int replicas, Step step) {
  constexpr double boundary = 1e-4;
  RealFft fft(length, true);
  Vector power(length / 2 + 1);
  std::vector<long> walls(50);
  std::vector<long> counts(10'002);
  long steps = 0;
  started = std::clock();
  for (int replica = 0; replica < replicas; ++replica) {
    double tau = std::clamp(gsl_ran_beta(rng, 1 / hurst, 1 / hurst - 1), boundary, 1 - boundary);
    double time = 0;
    long count = 0;
    for (std::size_t window = 0; window < length; ++steps, ++count) {
      tau = std::clamp(step(tau), boundary, 1 - boundary);
      ++walls[static_cast<int>(10 * std::log10(std::min(tau, 1 - tau)) + 41)];
      if ((time += tau) < 1) continue;
      time -= 1;
      ++counts[count];
      fft.x[window++] = static_cast<double>(count);
      count = 0;
    }
    fftw_execute(fft.plan);
    for (std::size_t k = 0; k < power.size(); ++k) power[k] += fft.z[k][0] * fft.z[k][0] + fft.z[k][1] * fft.z[k][1];
  }
  checksum += power[9] + static_cast<double>(walls[30] + counts[2]);
  return static_cast<double>(steps);
}

/// The probability of a step up after each pattern of seven signs, for Eqs. (15) and (16) of the Langevin paper.
std::array<double, 128> chances_up() {
  std::array<unsigned, 64> marks{};
  std::iota(marks.begin(), marks.end(), 0);
  std::ranges::stable_sort(marks, {}, [](unsigned m) { return std::popcount(m); });
  std::array<double, 128> up{};
  for (int k = 0; k < 64; ++k) {
    unsigned falling = 0;
    for (int bit = 0; bit < 6; ++bit) falling |= (marks[k] >> bit & 1) << (6 - bit);
    up[falling] = 1 - (0.6 - 4e-7 * k * k * k);
    up[127 - falling] = 0.9 - 1.6e-6 * k * k * k;
  }
  return up;
}

template <class Drift>
double langevin(std::size_t length, int replicas, bool with_dfa, Drift drift) {
  constexpr double dt = 0.01;
  const std::array<double, 128> up = chances_up();
  const Dfa dfa;
  Vector series(with_dfa ? length : 0);
  std::array<std::array<double, 4>, 50> bins{};
  started = std::clock();
  for (int replica = 0; replica < replicas; ++replica) {
    double y = 0;
    unsigned pattern = 0;
    for (std::size_t i = 0; i < length; ++i) {
      const double dy = drift(y) * dt + std::copysign(std::sqrt(dt) * normal(), up[pattern] - gsl_rng_uniform(rng));
      auto& bin = bins[std::clamp(static_cast<int>((y + 2) * 6), 0, 49)];
      bin = {bin[0] + 1, bin[1] + y, bin[2] + dy, bin[3] + dy * dy};
      pattern = (pattern << 1 | (dy > 0 ? 1 : 0)) & 127;
      y += dy;
      if (with_dfa) series[i] = y;
    }
    if (with_dfa) dfa(series);
  }
  for (const auto& bin : bins) checksum += bin[0] + bin[1] + bin[2] + bin[3];
  return static_cast<double>(length) * replicas;
}

double dfa_alone(std::size_t length) {
  const Dfa dfa;
  Vector profile(length);
  for (double& x : profile) x = normal();
  started = std::clock();
  std::partial_sum(profile.begin(), profile.end(), profile.begin());
  dfa(profile);
  return static_cast<double>(length);
}

double exact_noise(std::size_t length, int replicas) {
  DaviesHarte noise(length);
  started = std::clock();
  for (int replica = 0; replica < replicas; ++replica) checksum += noise.path()[length - 1];
  return static_cast<double>(length) * replicas;
}

double run(const std::string& pipeline, std::size_t length, int replicas) {
  constexpr double sigma = 1e-4;
  constexpr double alpha = 1 / hurst - 2;
  constexpr double mu = 1.5 - 3 / (5 * hurst) - 6 / (5 * (5 - 2 * hurst));
  if (pipeline == "markov") {
    return events(length, replicas, [](double tau) {
      return tau + sigma * sigma * alpha / 2 * (1 / tau - 1 / (1 - tau)) + sigma * normal();
    });
  }
  if (pipeline == "nonlinear") {
    return events(length, replicas, [](double tau) {
      const double g = sigma * std::pow(tau, mu);
      return tau + g * g / 2 * ((alpha + 2 * mu) / tau - alpha / (1 - tau)) + g * normal();
    });
  }
  if (pipeline == "fractional") {
    // The number of steps is not known in advance, so the noise comes in independent stretches. That cuts its memory
    // short, but is the cheapest way.
    DaviesHarte noise(length);
    const double* path = nullptr;
    std::size_t used = length;
    return events(length, replicas, [&](double tau) {
      if (used == length) {
        path = noise.path();
        used = 0;
      }
      return tau + sigma * path[used++];
    });
  }
  if (pipeline == "langevin" || pipeline == "langevin_dfa")
    return langevin(length, replicas, pipeline != "langevin", [](double y) { return -y; });
  if (pipeline == "sine") return langevin(length, replicas, false, [](double y) { return -std::sin(y) - 0.1 * y; });
  if (pipeline == "dfa") return dfa_alone(length);
  return pipeline == "exact_noise" ? exact_noise(length, replicas) : 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 4) fftw_import_wisdom_from_filename(argv[4]);
  const double steps = argc > 3 ? run(argv[1], std::strtoul(argv[2], nullptr, 10), std::atoi(argv[3])) : 0;
  const double seconds = static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  if (steps == 0) {
    std::fputs("usage: bench_baseline PIPELINE LENGTH REPLICAS [WISDOM_FILE]\n", stderr);
    return 2;
  }
  if (argc > 4) fftw_export_wisdom_to_filename(argv[4]);
  std::printf("%.4f %g\n", 1e9 * seconds / steps, checksum);
  return 0;
}
