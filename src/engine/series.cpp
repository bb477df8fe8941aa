// The in-memory calls are an ordinary point, whose model is the caller's span or whose analysis keeps the samples.
#include "longtau/series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/magnitude.hpp"
#include "engine/summary.hpp"

namespace longtau {
namespace {

class Samples final : public Model {
 public:
  Samples(std::span<const double> samples, Kind kind, double dt) : samples_(samples), shape_{kind, samples.size()} {
    if (!(dt > 0)) throw InputError("dt must be above 0");
    shape_.dt = dt;
    shape_.opens_with_event = shape_.intervals_first = shape_.single = shape_.integer = true;
    double sum = 0;
    Interval extremes;
    for (const double x : samples) {
      if (std::isinf(x)) throw InputError("a sample is infinite");
      if (std::isnan(x)) {
        shape_.gaps = true;
      } else {
        shape_.integer = shape_.integer && x == std::floor(x) && std::abs(x) < 0x1p53;
        sum += x;
        extremes = {std::min(extremes.from, x), std::max(extremes.to, x)};
      }
    }
    require_squarable(extremes, "the series");
    if (kind == Kind::intervals) shape_.windows = static_cast<std::uint64_t>(std::clamp(sum / dt, 0.0, 0x1p62));
  }

  Shape shape() const override { return shape_; }
  std::unique_ptr<Path> start(Rng /*rng*/) const override { return std::make_unique<Cursor>(samples_); }

 private:
  struct Cursor final : Path {
    explicit Cursor(std::span<const double> all) : source(all) {}
    void fill(std::span<double> samples) override {
      std::ranges::copy(source.subspan(position, samples.size()), samples.begin());
      position += samples.size();
    }
    void archive(Archive& archive) override { archive(position); }

    std::span<const double> source;
    std::size_t position = 0;
  };

  std::span<const double> samples_;
  Shape shape_;
};

struct Keep final : WholeSeries {
  static constexpr std::string_view name = "keep";
  static constexpr std::string_view summary{};
  struct Params {
    void describe(Fields& /*fields*/) {}
  };
  Keep(const Params& /*params*/, const Channel& source) : WholeSeries(source) {}
  Sums analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    return {{}, {samples.begin(), samples.end()}};
  }
  Record estimate(const Sums& /*sums*/) const override { return {}; }
};

}  // namespace

Record analyse(std::span<const double> samples, const Value& analysis, Kind kind, double dt,
               const Catalogue& catalogue) {
  auto model = std::make_shared<const Samples>(samples, kind, dt);
  const Catalogue own{{{"samples", "",
                        [&] {
                          return ModelEntry::Form{{}, [&] { return model; }};
                        }}},
                      catalogue.analyses};
  const Value* type = analysis.find("type");
  if (type == nullptr) throw InputError("the analysis needs a type");
  const Point point = bind_point({0, 1, Value::map({{"type", "samples"}}), Value::map({{type->text, analysis}})}, own);
  AnalysisSummary summary = std::move(summarise_point(point, run_job(point, 0, 1)).analyses.front());
  if (!summary.failure.empty()) throw Failure(summary.failure);
  return std::move(summary.record);
}

std::vector<double> simulate(const Value& model, std::uint64_t seed, std::uint64_t replica, const std::string& channel,
                             const Catalogue& catalogue) {
  Catalogue own{catalogue.models};
  own.add_analysis<Keep>();
  const Value keep = channel.empty() ? Value::map() : Value::map({{"of", channel}});
  const Point point = bind_point({seed, replica + 1, model, Value::map({{Keep::name, keep}})}, own);
  std::vector<Sums> parts = std::move(run_job(point, replica, 1).front().analyses.front().parts);
  return parts.empty() ? std::vector<double>() : std::move(parts.front().values);
}

}  // namespace longtau
