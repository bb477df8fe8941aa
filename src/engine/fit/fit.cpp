#include "engine/fit/fit.hpp"

#include <fmt/format.h>

#include <chrono>
#include <mutex>

#include "core/text.hpp"
#include "engine/fit/findings.hpp"
#include "engine/fit/matched.hpp"

namespace longtau {
namespace {

using fitting::Linearisation;
using fitting::Statistics;

constexpr int fit_revision = 2;
constexpr std::uint64_t fewest_searches = 4;
/// What the default statistics take for each sample.
constexpr double statistics_nanoseconds = 20;

/// Gives one sample for each replica that a search is expected to simulate, which paces it between checkpoints.
class Pacer final : public Model {
 public:
  Pacer(std::shared_ptr<const Model> data, std::uint64_t length) : data_(std::move(data)), length_(length) {
    declare() = data_->outputs();
  }
  Shape shape() const override { return {.channels = {{.name = "data", .length = length_}}, .checked = true}; }
  std::unique_ptr<Path> start(Rng /*rng*/, std::uint64_t /*replica*/) const override {
    return std::make_unique<Ticks>();
  }
  Record summarise(std::uint64_t /*steps*/, std::span<const double> /*counters*/) const override {
    return data_->summarise(0, {});
  }

 private:
  struct Ticks final : Path {
    void fill(Block& next) override {
      next.count = std::min<std::size_t>(next.count, 4);
      std::ranges::fill(next[0], 0);
    }
    void archive(Archive& /*archive*/) override {}
  };
  std::shared_ptr<const Model> data_;
  std::uint64_t length_;
};

/// The data and their statistics.
struct Measured {
  std::vector<double> samples;
  std::unique_ptr<fitting::Summary> summary;
  fitting::Target target;
};

struct Searches {
  std::vector<Linearisation> found;
  std::string failure;  ///< the model's first, if any

  Searches& operator+=(const Searches& other) {
    found.insert(found.end(), other.found.begin(), other.found.end());
    if (failure.empty()) failure = other.failure;
    return *this;
  }
  void archive(Archive& a) { a(found, failure); }
};

class Fit final : public Streaming<Searches> {
 public:
  Fit(std::shared_ptr<const FitProblem> problem, const Channel& ticks, std::uint64_t seed)
      : Streaming(ticks), problem_(std::move(problem)), seed_(seed) {
    if (problem_->analyses.items.empty()) {
      fitting::declare_default_features(declare());
    } else {
      const Point analysed = problem_->analysed(measured().samples);
      declare_matched_features(analysed, declare());
      for (const BoundAnalysis& bound : analysed.analyses)
        fingerprint_ += fmt::format(" {:x} {}", bound.key, to_string(*problem_->analyses.find(bound.name)));
    }
    declare_fit(declare(), *problem_);
  }

  std::string fingerprint() const override { return problem_->fingerprint + fingerprint_; }
  std::uint64_t blocks() const override { return 1; }
  std::unique_ptr<Accumulator> start() const override;
  Cost cost() const override {
    const PointCost model = cost_of(problem_->middle);
    const auto length = static_cast<double>(problem_->channel.length);
    return {2e9 * model.seconds + statistics_nanoseconds * length, model.bytes + 8 * sizeof(double) * length};
  }

  Record estimate(const Searches& searches) const override {
    if (std::ranges::all_of(searches.found, [](const Linearisation& search) { return search.replicas.empty(); }))
      throw Failure("the model fails wherever it was tried; at first, " + searches.failure);
    Record record = new_record();
    report_fit(record, *problem_, *measured().summary, measured().target, searches.found);
    return record;
  }
  Record pool(std::vector<Searches> parts, std::uint64_t /*replicas*/) const override { return estimate(total(parts)); }

  const Measured& measured() const {
    const std::lock_guard lock(mutex_);
    if (measured_) return *measured_;
    Measured made{problem_->measured()};
    const bool wanders = problem_->middle.shape.channels.front().kind == Kind::steps;
    made.summary = problem_->analyses.items.empty() ? fitting::default_summary(made.samples, problem_->channel, wanders)
                                                    : matched_summary(*problem_, made.samples);
    made.target = {made.summary->of(made.samples), made.summary->resolution, problem_->free.size()};
    return measured_.emplace(std::move(made));
  }

  /// None if the model fails, and then `failure` says why unless it already says something.
  std::vector<Statistics> simulate(std::span<const double> point, std::uint64_t search, std::size_t count,
                                   std::string& failure) const {
    const Measured& data = measured();
    std::vector<Statistics> replicas(count);
    try {
      problem_->simulate(
          point, hash_of(std::to_string(search), seed_), count, data.samples,
          [&](std::uint64_t replica, std::span<const double> series) { replicas[replica] = data.summary->of(series); });
    } catch (const std::runtime_error& error) {
      if (failure.empty()) failure = error.what();
      return {};
    }
    return replicas;
  }

 private:
  std::shared_ptr<const FitProblem> problem_;
  std::uint64_t seed_;
  std::string fingerprint_;
  mutable std::mutex mutex_;
  mutable std::optional<Measured> measured_;
};

/// The optimisers cannot be saved, so the simulations are: a search that was paused starts again, and is given the
/// answers that it has had.
class Searcher final : public Accumulator {
 public:
  explicit Searcher(const Fit& fit) : fit_(fit) {}

  void begin(std::uint64_t replica) override { index_ = replica; }
  void push(std::span<const double> ticks) override {
    due_ += ticks.size();
    if (simulated_ < due_) work(std::chrono::steady_clock::now() + std::chrono::milliseconds(200));
  }
  void gap(std::uint64_t /*missing*/) override {}
  void finish(const Outcome& /*outcome*/) override { work(std::chrono::steady_clock::time_point::max()); }
  Sums take() override { return std::move(result_); }
  void archive(Archive& archive) override { archive(answers_, due_, simulated_, result_); }

 private:
  struct Pause {};

  void work(std::chrono::steady_clock::time_point until) {
    if (!result_.found.empty()) return;
    std::size_t asked = 0;
    const fitting::Simulator simulate = [&](std::span<const double> point, std::size_t count) {
      if (asked < answers_.size()) return answers_[asked++];
      if (simulated_ >= due_ && std::chrono::steady_clock::now() > until) throw Pause();
      simulated_ += count;
      ++asked;
      return answers_.emplace_back(fit_.simulate(point, index_, count, result_.failure));
    };
    try {
      result_.found.push_back(fitting::search(fit_.measured().target, simulate, index_));
      answers_.clear();
    } catch (const Pause&) {
      return;
    }
  }

  const Fit& fit_;
  std::uint64_t index_ = 0;
  std::vector<std::vector<Statistics>> answers_;
  std::uint64_t due_ = 0, simulated_ = 0;  ///< replicas
  Searches result_;
};

std::unique_ptr<Accumulator> Fit::start() const { return std::make_unique<Searcher>(*this); }

}  // namespace

Point bind_fit(const PointSpec& spec, const Catalogue& catalogue) {
  const auto problem = std::make_shared<const FitProblem>(spec, catalogue);
  Point point{.type = problem->middle.type,
              .replicas = std::max(spec.replicas, fewest_searches),
              .numbers = problem->middle.numbers,
              .files = problem->data.files};
  // What follows from the free parameters is no setting of the run.
  std::erase_if(point.numbers,
                [&](const auto& number) { return std::ranges::count(problem->varying, number.first) > 0; });
  point.model = std::make_shared<Pacer>(problem->data.model, fitting::expected_replicas(problem->free.size()));
  point.shape = point.model->shape();
  const Input ticks{0, {}, point.shape.channels.front()};
  try {
    const auto fit = std::make_shared<Fit>(problem, ticks.channel, spec.seed);
    point.identity = fmt::format("seed={}\ntype=fit\nmodel={}\nprepare={}\nfree={}\ncontent={:x}\nrevision={}\n",
                                 spec.seed, to_string(spec.model), to_string(spec.prepare),
                                 to_string(*spec.fit.find("free")), problem->data.analyses.front().key, fit_revision);
    point.key = hash_of(fmt::format("{} {}", fit->fingerprint(), fit_revision), spec.seed);
    point.analyses.push_back(
        {.name = fit_name, .type = fit_name, .key = hash_of(fit_name, point.key), .input = ticks, .analysis = fit});
  } catch (const Failure& failure) {
    throw InputError(spec.fit.where, failure.what());
  }
  return point;
}

}  // namespace longtau
