#include "engine/channels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "simd/series.hpp"
#include "simd/targets.hpp"

namespace longtau {
namespace {

struct alignas(64) Scratch {
  double data[Model::block + 2 * simd::max_width];
};

}  // namespace

std::vector<Channel> channels_of(const Shape& shape) {
  const bool walk = shape.kind == Kind::walk || shape.kind == Kind::steps;
  const Channel own{"values", shape.length, !shape.ends_by_windows, shape.dt, shape.integer, shape.gaps, walk};
  std::vector<Channel> channels{own, own};
  switch (shape.kind) {
    case Kind::series:
    case Kind::walk:
      channels[0].truth = shape.truth;
      channels[1].name = "increments";
      channels[1].length -= shape.length > 0 ? 1 : 0;
      break;
    case Kind::steps:
      channels[0].name = "increments";
      channels[1].truth = shape.truth;
      break;
    case Kind::intervals:
      channels[0].name = "intervals";
      channels[0].dt = 1;
      channels[1] = {"counts", shape.windows, shape.ends_by_windows, shape.dt, true, shape.gaps};
      break;
    case Kind::counts:
      channels[0].name = "counts";
      channels[0].integer = true;
      channels.pop_back();
      break;
  }
  for (std::size_t i = 0, size = channels.size(); shape.paired && i < size; ++i) {
    channels.push_back(channels[i]);
    channels.back().name += "_2";
  }
  return channels;
}

std::string default_channel(const Shape& shape, Reads reads) {
  if (shape.kind == Kind::intervals && shape.intervals_first) return "intervals";
  if (shape.kind == Kind::intervals || shape.kind == Kind::counts) return "counts";
  return shape.kind != Kind::series && reads == Reads::noise ? "increments" : "values";
}

void split_at_gaps(std::span<const double> samples, const std::function<void(std::span<const double>)>& known,
                   const std::function<void(std::size_t)>& missing) {
  if (!samples.empty() && simd::all_finite(samples)) return known(samples);
  while (!samples.empty()) {
    const bool gap = std::isnan(samples.front());
    const std::size_t run =
        std::ranges::find_if(samples, [&](double x) { return std::isnan(x) != gap; }) - samples.begin();
    gap ? missing(run) : known(samples.first(run));
    samples = samples.subspan(run);
  }
}

Deriver::Deriver(const Shape& shape) : shape_(&shape), events_(shape.opens_with_event ? 1 : 0) {}

std::size_t Deriver::push(std::span<const double> samples, const Sink& sink) {
  if (samples.empty()) return 0;
  if (shape_->kind == Kind::intervals) {
    if (!shape_->gaps) return count_events(samples, sink);
    // The time that a missing interval took is unknown, so the windows start afresh after it.
    split_at_gaps(
        samples, [&](std::span<const double> run) { count_events(run, sink); },
        [&](std::size_t /*count*/) {
          sink({&not_a_number, 1});
          last_ = 0;
          events_ = 1;
        });
    return samples.size();
  }
  Scratch out;
  if (shape_->kind == Kind::steps) {
    last_ = simd::running_sum(samples, 0, last_, out.data);
    sink({out.data, samples.size()});
  } else {
    out.data[0] = samples.front() - last_;
    simd::differences(samples, out.data + 1);
    sink(std::span(out.data, samples.size()).subspan(started_ ? 0 : 1));
    last_ = samples.back();
    started_ = true;
  }
  return samples.size();
}

std::uint64_t Deriver::windows_left() const {
  return shape_->ends_by_windows ? shape_->windows - windows_ : std::numeric_limits<std::uint64_t>::max();
}

std::size_t Deriver::count_events(std::span<const double> intervals, const Sink& sink) {
  static_assert(Model::block <= simd::max_run_samples);
  Scratch times;
  Scratch counts;
  const double time = simd::running_sum(intervals, 0, last_, times.data);
  const std::size_t cuts = simd::run_lengths({times.data, intervals.size()}, shape_->dt, counts.data);
  const double closed = std::floor(time / shape_->dt);
  if (closed == static_cast<double>(cuts) && cuts < windows_left()) {
    // No window is empty, so the pieces between the cuts are the counts.
    counts.data[0] += events_;
    events_ = counts.data[cuts];
    windows_ += cuts;
    sink({counts.data, cuts});
  } else {
    if (simd::extent(intervals).least < 0) throw Failure("an interval between events is negative");
    std::size_t counted = 0;
    for (double first = 0; first < closed;) {
      const double left = std::min(closed - first, static_cast<double>(Model::block));
      const std::size_t size = std::min(static_cast<std::uint64_t>(left), windows_left());
      std::fill_n(counts.data, size, 0);
      counts.data[0] = std::exchange(events_, 0);
      for (; counted < intervals.size(); ++counted) {
        const double window = std::max(times.data[counted] / shape_->dt - first, 0.0);
        if (window >= static_cast<double>(size)) break;
        ++counts.data[static_cast<std::int64_t>(window)];
      }
      first += static_cast<double>(size);
      windows_ += size;
      sink({counts.data, size});
      if (windows_left() == 0) return counted;
    }
    events_ += static_cast<double>(intervals.size() - counted);
  }
  last_ = std::max(time - closed * shape_->dt, 0.0);
  return intervals.size();
}

}  // namespace longtau
