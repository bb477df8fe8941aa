/// What several steps share.
#pragma once

#include <tuple>

#include "longtau/model.hpp"
#include "longtau/step.hpp"
#include "simd/targets.hpp"

namespace longtau {

/// Room for what a step makes of one push.
struct alignas(64) Scratch {
  double data[Model::block + 2 * simd::max_width];
};

/// For a step that gives no more samples than it takes. `make(samples, out, state...)` writes them to `out` and returns
/// them. `start` are the first values of the state, which is all that changes with the samples.
template <class Make, class... State>
std::unique_ptr<Transform> transform_by(Make make, State... start) {
  struct Made final : Transform {
    Made(Make function, State... first) : make(function), state(first...) {}
    void push(std::span<const double> samples, const Sink& sink) override {
      Scratch out;
      sink(std::apply([&](State&... each) { return make(samples, out.data, each...); }, state));
    }
    void archive(Archive& archive) override { std::apply(archive, state); }

    Make make;
    std::tuple<State...> state;
  };
  return std::make_unique<Made>(make, start...);
}

/// The parameters of a step that has none.
struct NoParams {
  void describe(Fields& /*fields*/) {}
};

/// For a step after which the samples are no longer on their old scale. A walk stays a walk.
inline void forget_levels(Channel& channel) {
  if (channel.kind == Kind::intervals || channel.kind == Kind::counts) channel.kind = Kind::series;
  channel.integer = false;
  channel.walls = {-infinity, infinity};
  channel.truth.clear();
}

/// A step that had no samples has no counters.
inline double counter(std::span<const double> counters, std::size_t index) {
  return index < counters.size() ? counters[index] : 0;
}

}  // namespace longtau
