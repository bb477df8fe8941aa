#include <algorithm>
#include <utility>

#include "longtau/catalogue.hpp"

namespace longtau {
namespace {

class Head final : public Accumulator {
 public:
  explicit Head(std::size_t length) : length_(length) {}

  void push(std::span<const double> samples) override {
    samples = samples.first(std::min(samples.size(), length_ - kept_.size()));
    kept_.insert(kept_.end(), samples.begin(), samples.end());
  }
  void gap(std::uint64_t missing) override { kept_.resize(std::min(length_, kept_.size() + missing), not_a_number); }
  Sums take() override { return {{}, std::exchange(kept_, {})}; }
  void archive(Archive& archive) override { archive(kept_); }

 private:
  std::size_t length_;
  std::vector<double> kept_;
};

class Series final : public Analysis {
 public:
  static constexpr std::string_view name = "series";
  static constexpr std::string_view summary = "the first samples of the first replica";

  struct Params {
    std::int64_t length = 10'000;
    void describe(Fields& fields) { fields.add("length", length, "samples kept").within(closed(1, 1e8)); }
  };

  Series(const Params& params, const Channel& channel)
      : length_(static_cast<std::size_t>(params.length)), channel_(channel) {}

  std::unique_ptr<Accumulator> start() const override { return std::make_unique<Head>(length_); }
  bool first_replica_only() const override { return true; }
  Cost cost() const override {
    return {0, sizeof(double) * static_cast<double>(std::min<std::uint64_t>(length_, channel_.length))};
  }

  Record estimate(const Sums& sums) const override {
    std::vector<double> times(sums.values.size());
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = static_cast<double>(i) * channel_.dt;
    Record record;
    record.abscissa("t", channel_.name == "intervals" ? "event" : "time t", std::move(times));
    record.curve("value", channel_.name, {"t"}, sums.values).exact = true;
    return record;
  }

 private:
  std::size_t length_;
  Channel channel_;
};

}  // namespace

void add_series(Catalogue& catalogue) { catalogue.add_analysis<Series>(); }

}  // namespace longtau
