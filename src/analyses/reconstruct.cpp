// The persistent Langevin model behind a series. Long replicas are reconstructed one by one, and short
// tracks together.
#include "methods/reconstruct/reconstruct.hpp"

#include <fmt/format.h>

#include <map>

#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/reconstruct/findings.hpp"
#include "methods/reconstruct/pool.hpp"

namespace longtau {
namespace {

using reconstruction::Reconstruction;

using reconstruction::Sampling;

/// A replica's reconstruction, or its samples if it is one of many tracks.
struct Stored : Reconstruction {
  std::vector<double> track;

  void archive(Archive& a) {
    a(track);
    if (!track.empty()) return;
    a(bins, standard, table, order, p, q, instrument.continuous, instrument.noisy, instrument.rounding,
      instrument.noise, kicks.family, kicks.shape, kicks.density, fit.pvalue, fit.worst, fit.drift_pvalue,
      fit.drift_worst, symmetry_pvalue, persistence_pvalue, well, drawn, walls, extremes, steps, ties);
  }
};

class Reconstruct final : public Estimator<Stored> {
 public:
  static constexpr std::string_view name = "reconstruct";
  static constexpr std::string_view summary =
      "drift, diffusion and persistence of the persistent Langevin model, seen through noise or slow sampling if need "
      "be";
  static constexpr int revision = 3;

  struct Params {
    std::optional<std::int64_t> order;
    std::int64_t bins = 30;
    double level = reconstruction::threshold::rejected;
    std::string sampling = "auto";
    std::int64_t thin = 1;
    double noise = 0;

    void describe(Fields& fields) {
      fields
          .add("order", order,
               "signs that are remembered; by default chosen from the series, up to 12, or 4 under noise")
          .within(closed(1, reconstruction::max_order));
      fields.add("bins", bins, "bins of equal count over the central 96% of y, at which the curves are given")
          .within(closed(2, 1000));
      fields.add("level", level, "a p-value of the fit below this withholds what failed; 0 keeps all")
          .within(closed(0, 1))
          .summary_only();
      fields.add("sampling", sampling, "whether the model takes one step between samples, or runs in continuous time")
          .one_of({"auto", "discrete", "continuous"});
      fields.add("thin", thin, "keep one sample in this many, to see what slower sampling would do")
          .within(closed(1, 1e9));
      fields.add("noise", noise, "add white noise of this share of the RMS step, to see what it would do")
          .within(closed(0, 100));
    }

    Value steps() const {
      Value list = Value::map();
      if (thin > 1) list.set("thin", static_cast<double>(thin));
      if (noise > 0) list.set("noise", Value::map({{"size", noise}, {"relative", true}}));
      return list;
    }
  };

  Reconstruct(const Params& params, const Channel& source) : Estimator(source), params_(params) {
    if (params.sampling == "continuous" && params.order) {
      throw ParameterError("order", "a model in continuous time has no persistence");
    }
    reconstruction::declare_findings(declare(), source.truth);
    declare().scalar("dt", "time between samples").in(units::time).detail();
    reconstruction::declare_scores(declare(), source.truth);
  }

  /// The memory is for a series that was rounded. A clean one takes a quarter, but that shows only once it is read.
  Cost cost() const override { return {150, 72 * static_cast<double>(channel().length)}; }

  Stored analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    // Tracks of unequal length that each show a part of the range are better fitted together, if they can be stored.
    const std::size_t longest_track = channel().ragged ? 100'000 : reconstruction::Levels::fewest_steps;
    if (samples.size() > longest_track) return {reconstruct(samples)};
    Stored stored{{}, {samples.begin(), samples.end()}};
    stored.track.push_back(not_a_number);
    return stored;
  }

  /// Tracks say nothing singly, and at another order k means other patterns.
  std::vector<Record> singles(std::vector<Sums> parts) const override {
    std::map<int, int> orders;
    for (Sums& part : parts) {
      const Stored& stored = part.as<std::vector<Stored>>().front();
      if (!stored.track.empty()) throw Failure("a track is too short");
      ++orders[stored.order];
    }
    const int commonest = std::ranges::max_element(orders, {}, [](const auto& entry) { return entry.second; })->first;
    for (Sums& part : parts) {
      Stored& stored = part.as<std::vector<Stored>>().front();
      if (stored.order != commonest) stored.p = stored.q = std::vector<reconstruction::Estimate>(stored.p.size());
    }
    return Estimator::singles(std::move(parts));
  }

  Record pool(std::vector<Stored> stored) const override {
    std::vector<Reconstruction> replicas;
    std::vector<double> tracks;
    for (Stored& one : stored) {
      tracks.insert(tracks.end(), one.track.begin(), one.track.end());
      if (one.track.empty()) replicas.push_back(std::move(one));
    }
    const std::size_t joined = stored.size() - replicas.size();
    std::string note = joined > 1 ? fmt::format("{} tracks were fitted together.", joined) : "";
    try {
      if (joined > 0) replicas.push_back(reconstruct(tracks));
    } catch (const Failure& failure) {
      if (replicas.empty()) throw;
      note = fmt::format("The {} shorter tracks were left out: {}.", joined, failure.what());
    }
    Record record = new_record();
    reconstruction::set_findings(record, reconstruction::pool(replicas), params_.level, channel());
    if (!note.empty()) record.notes.push_back(note);
    record.set("dt", channel().dt);
    reconstruction::add_scores(record, replicas, channel().truth);
    return record;
  }

 private:
  Reconstruction reconstruct(std::span<const double> samples) const {
    const Sampling sampling = params_.sampling == "auto"       ? Sampling::automatic
                              : params_.sampling == "discrete" ? Sampling::discrete
                                                               : Sampling::continuous;
    return reconstruction::reconstruct(samples,
                                       {channel().dt, static_cast<std::size_t>(params_.bins), params_.order, sampling});
  }

  Params params_;
};

}  // namespace

void add_reconstruct(Catalogue& catalogue) { catalogue.add_analysis<Reconstruct>(); }

}  // namespace longtau
