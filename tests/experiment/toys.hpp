/// A model and an analysis that do no work.
#pragma once

#include <algorithm>

#include "longtau/catalogue.hpp"

namespace longtau {

struct Toy : Model {
  static constexpr std::string_view name = "toy";
  static constexpr std::string_view summary = "A constant.";
  struct Params {
    double level = 1;
    double sigma = 0.1;
    std::int64_t order = 0;
    double p = 0.5;
    void describe(Fields& fields) {
      fields.add("level", level, "");
      fields.add("sigma", sigma, "").within(open(0, 1));
      fields.add("memory.order", order, "");
      fields.add("memory.p", p, "");
    }
  };
  struct Constant : Path {
    void fill(std::span<double> samples) override { std::ranges::fill(samples, 1); }
    void archive(Archive& /*archive*/) override {}
  };
  explicit Toy(const Params& /*params*/) {}
  Shape shape() const override { return {.length = 100}; }
  std::unique_ptr<Path> start(Rng /*rng*/) const override { return std::make_unique<Constant>(); }
};

struct Meter : WholeSeries {
  static constexpr std::string_view name = "meter";
  static constexpr std::string_view summary = "Reports one quantity of each kind.";
  struct Params {
    std::int64_t order = 1;
    std::optional<Interval> fit;
    void describe(Fields& fields) {
      fields.add("order", order, "");
      fields.add("fit", fit, "");
    }
  };
  Meter(const Params& /*params*/, const Channel& channel) : WholeSeries(channel) {}
  Sums analyse(std::span<const double> /*samples*/, std::span<const double> /*partner*/) const override {
    return {{}, {1}};
  }
  Record estimate(const Sums& /*sums*/) const override {
    Record record;
    record.scalar("slope", "", 1);
    record.word("verdict", "", "true");
    record.abscissa("n", "", {1, 2});
    record.curve("F", "", {"n"}, {1, 2});
    return record;
  }
};

inline const Catalogue& toys() {
  static const Catalogue catalogue{{ModelEntry::of<Toy>()}, {AnalysisEntry::of<Meter>()}};
  return catalogue;
}

}  // namespace longtau
