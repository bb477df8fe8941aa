#include <utility>

#include "longtau/analysis.hpp"
#include "longtau/fields.hpp"

namespace longtau {
namespace {

class Store final : public Accumulator {
 public:
  explicit Store(const WholeSeries& analysis) : analysis_(analysis) { samples_.reserve(analysis.channel().length); }

  void push(std::span<const double> samples) override {
    samples_.insert(samples_.end(), samples.begin(), samples.end());
  }
  void gap(std::uint64_t missing) override { samples_.resize(samples_.size() + missing, not_a_number); }
  void push_partner(std::span<const double> samples) override {
    partner_.insert(partner_.end(), samples.begin(), samples.end());
  }
  void finish() override { sums_ = analysis_.analyse(samples_, partner_); }
  Sums take() override { return std::exchange(sums_, {}); }
  void archive(Archive& archive) override { archive(samples_, partner_); }

 private:
  const WholeSeries& analysis_;
  std::vector<double> samples_;
  std::vector<double> partner_;
  Sums sums_;
};

}  // namespace

std::unique_ptr<Accumulator> WholeSeries::start() const { return std::make_unique<Store>(*this); }

Cost WholeSeries::cost() const {
  const double series = partner().empty() ? 1 : 2;
  return {20, series * sizeof(double) * static_cast<double>(channel_.length)};
}

}  // namespace longtau
