// A longtau with one more model and one more analysis. It has every command, and runs under mpirun.
#include <cmath>
#include <longtau/cli.hpp>
#include <longtau/error.hpp>
#include <utility>

using namespace longtau;

/// x' = phi x + xi, started from its stationary law.
class Autoregression : public Model {
 public:
  static constexpr std::string_view name = "ar1";
  static constexpr std::string_view summary = "first-order autoregression";

  struct Params {
    double phi = 0.5;
    std::int64_t length = 10'000;
    void describe(Fields& fields) {
      fields.add("phi", phi, "share of a sample that the next keeps").within(open(-1, 1));
      fields.add("length", length, "samples in a replica").within(at_least(2));
    }
  };

  explicit Autoregression(const Params& params) : params_(params) {}
  Shape shape() const override { return {.length = static_cast<std::uint64_t>(params_.length)}; }
  std::unique_ptr<Path> start(Rng rng) const override { return std::make_unique<Replica>(params_.phi, rng); }

 private:
  class Replica : public Path {
   public:
    Replica(double phi, Rng rng) : phi_(phi), rng_(rng), x_(rng_.normal() / std::sqrt(1 - phi * phi)) {}
    void fill(std::span<double> samples) override {
      rng_.normals(samples);
      for (double& sample : samples) sample = x_ = phi_ * x_ + sample;
    }
    void archive(Archive& a) override { a(rng_, x_); }

   private:
    double phi_;
    Rng rng_;
    double x_;
  };

  Params params_;
};

/// How often the series crosses a level. Its sums are the crossings and the pairs of neighbours looked at; merging
/// them and the error bar come for free.
class Crossings : public Analysis {
 public:
  static constexpr std::string_view name = "crossings";
  static constexpr std::string_view summary = "share of steps that cross a level";

  struct Params {
    double level = 0;
    void describe(Fields& fields) { fields.add("level", level, "the level"); }
  };

  Crossings(const Params& params, const Channel& /*channel*/) : level_(params.level) {}
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<Counter>(level_); }
  Record estimate(const Sums& sums) const override {
    if (sums.values[1] == 0) throw Failure("the series has no two samples in a row");
    Record record;
    record.scalar("rate", "crossings per step", sums.values[0] / sums.values[1]);
    return record;
  }

 private:
  class Counter : public Accumulator {
   public:
    explicit Counter(double level) : level_(level) {}
    void push(std::span<const double> samples) override {
      for (const double sample : samples) {
        const int side = sample > level_ ? 1 : -1;
        crossings_ += side == -side_ ? 1 : 0;
        pairs_ += side_ != 0 ? 1 : 0;
        side_ = side;
      }
    }
    void gap(std::uint64_t /*missing*/) override { side_ = 0; }
    Sums take() override { return {{}, {std::exchange(crossings_, 0), std::exchange(pairs_, 0)}}; }
    void archive(Archive& a) override { a(side_, crossings_, pairs_); }

   private:
    double level_;
    int side_ = 0;  ///< of the last sample, or 0 if that is unknown
    double crossings_ = 0;
    double pairs_ = 0;
  };

  double level_;
};

int main(int argc, char** argv) {
  Catalogue catalogue = standard_catalogue();
  catalogue.add_model<Autoregression>();
  catalogue.add_analysis<Crossings>();
  return run_cli(argc, argv, catalogue);
}
