// A measured series as a model, so that it meets the very analyses that simulations do.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/text.hpp"
#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/surrogates.hpp"
#include "models/data_file.hpp"

namespace longtau {
namespace {

using Randomiser = void (*)(std::span<double>, Rng&);

/// A walk is randomised through its increments. After a gap it goes on from the value that was measured there.
std::vector<double> surrogate_of(const std::vector<double>& series, bool walk, Randomiser randomise, Rng& rng) {
  std::vector<double> surrogate = series;
  if (series.empty()) return surrogate;
  for (std::size_t i = 1; walk && i < series.size(); ++i) surrogate[i] -= series[i - 1];
  randomise(std::span(surrogate).subspan(walk ? 1 : 0), rng);
  for (std::size_t i = 1; walk && i < series.size(); ++i) {
    surrogate[i] = std::isnan(surrogate[i]) ? series[i] : surrogate[i] + surrogate[i - 1];
  }
  return surrogate;
}

class Playback final : public Path {
 public:
  explicit Playback(std::shared_ptr<const table::Recording> recording) : recording_(std::move(recording)) {}

  void fill(std::span<double> samples) override {
    std::copy_n(recording_->first.data() + position_, samples.size(), samples.begin());
    position_ += samples.size();
  }
  void fill_second(std::span<double> samples) override {
    std::copy_n(recording_->second.data() + position_ - samples.size(), samples.size(), samples.begin());
  }
  // A surrogate is drawn again from the same stream.
  void archive(Archive& archive) override { archive(position_); }

 private:
  std::shared_ptr<const table::Recording> recording_;
  std::size_t position_ = 0;
};

class Data final : public Model {
 public:
  static constexpr std::string_view name = "data";
  static constexpr std::string_view summary = "a measured series, from a text table or an HDF5 file";

  struct Params {
    std::string file;
    std::string column;
    std::string column_2;
    std::string time;
    std::string kind = "series";
    std::optional<double> dt;
    std::optional<double> window;
    std::string missing;
    std::string decimal = "auto";
    std::string dates = "auto";
    std::string surrogate = "none";

    void describe(Fields& fields) {
      fields.add("file", file, "the table or HDF5 file, or - for standard input").path().required();
      fields.add("column", column, "name, number from 1, or dataset; needed only where several could be meant");
      fields.add("column_2", column_2, "a second series, whose channels end in _2");
      fields.add("time", time, "the column of times, or none to take the rows as they come; found by default");
      fields.add("kind", kind, "what the column holds: a noise, a walk, or the times, intervals or counts of events")
          .one_of({"series", "walk", "times", "intervals", "counts"});
      fields.add("dt", dt, "time between samples; by default the step of the time column, or 1").within(above(0));
      fields.add("window", window, "time in which events are counted; by default about the mean interval")
          .within(above(0));
      fields.add("missing", missing, "further marks of a missing value, between spaces; blank stands for an empty row");
      fields.add("decimal", decimal, "the decimal mark").one_of({"auto", "point", "comma"});
      fields.add("dates", dates, "how to read 01/02/2024").one_of({"auto", "day_first", "month_first"});
      fields.add("surrogate", surrogate, "replicas that keep the values alone (shuffle), or the spectrum too (iaaft)")
          .one_of({"none", "shuffle", "iaaft"});
    }
  };

  explicit Data(const Params& params) : params_(checked(params)), file_(params.file, request(), content()) {
    const table::Facts& facts = file_.facts();
    shape_.kind = events()                  ? Kind::intervals
                  : params.kind == "counts" ? Kind::counts
                  : params.kind == "walk"   ? Kind::walk
                                            : Kind::series;
    shape_.length = facts.length;
    shape_.dt = params.dt.value_or(params.window.value_or(facts.step > 0 ? facts.step : 1));
    shape_.integer = facts.integer;
    shape_.gaps = facts.gaps;
    shape_.paired = !params.column_2.empty();
    shape_.single = params.surrogate == "none";
    if (events()) lay_windows(facts);
  }

  Shape shape() const override { return shape_; }
  std::string fingerprint() const override { return fmt::format("{:016x}", file_.hash()); }

  Cost cost() const override {
    const double bytes = sizeof(double) * static_cast<double>(shape_.length) * (shape_.paired ? 2 : 1);
    return shape_.single                    ? Cost{20, bytes}
           : params_.surrogate == "shuffle" ? Cost{20, 3 * bytes}
                                            : Cost{5000, 12 * bytes};
  }

  std::unique_ptr<Path> start(Rng rng) const override {
    std::shared_ptr<const table::Recording> recording = file_.recording();
    if (shape_.single) return std::make_unique<Playback>(std::move(recording));
    const Randomiser randomise = params_.surrogate == "shuffle" ? shuffle_known : iaaft;
    auto surrogate = std::make_shared<table::Recording>();
    surrogate->first = surrogate_of(recording->first, shape_.kind == Kind::walk, randomise, rng);
    surrogate->second = surrogate_of(recording->second, shape_.kind == Kind::walk, randomise, rng);
    return std::make_unique<Playback>(std::move(surrogate));
  }

  Record summarise(std::uint64_t /*steps*/, std::span<const double> /*tallies*/) const override {
    const table::Facts& facts = file_.facts();
    Record record{{}, facts.notes};
    record.word("source", "what was read", facts.source).detail();
    record.scalar("samples", "samples, missing ones included", static_cast<double>(facts.length)).detail();
    record.scalar("missing", "missing samples", static_cast<double>(facts.missing)).detail();
    const bool seconds = facts.seconds && (events() ? params_.kind == "times" : !params_.dt && !params_.window);
    const std::string label = events() ? "window for counting events" : "time between samples";
    record.scalar("dt", label + (seconds ? " (s)" : ""), shape_.dt).detail();
    if (!shape_.single) {
      record.notes.push_back(
          fmt::format("These are {} surrogates of the {}, not the measured series.{}{}", params_.surrogate,
                      shape_.kind == Kind::walk ? "increments"
                      : events()                ? "intervals"
                                                : "values",
                      shape_.paired ? " The two columns were randomised independently." : "",
                      facts.gaps && params_.surrogate == "iaaft"
                          ? " Their spectrum is that of the series with straight lines across its gaps."
                          : ""));
    }
    return record;
  }

 private:
  static const Params& checked(const Params& params) {
    const bool events = params.kind == "times" || params.kind == "intervals";
    if (events && params.dt)
      throw ParameterError("dt", "does not apply to events; window sets the time in which they are counted");
    if (events && !params.column_2.empty()) throw ParameterError("column_2", "needs a series, a walk or counts");
    if (params.kind == "times" && !params.time.empty())
      throw ParameterError("time", "does not apply to kind times; name the times as the column");
    if (params.window && !events && params.kind != "counts")
      throw ParameterError("window", "applies to events only; use dt");
    if (params.window && params.dt) throw ParameterError("window", "and dt are the same for counts; give one");
    return params;
  }

  bool events() const { return params_.kind == "times" || params_.kind == "intervals"; }

  table::Content content() const {
    if (params_.kind == "times") return table::Content::event_times;
    if (params_.kind == "intervals") return table::Content::intervals;
    return params_.kind == "counts" ? table::Content::counts : table::Content::samples;
  }

  table::Request request() const {
    table::Request request{params_.column, params_.column_2, params_.time, params_.kind == "times"};
    std::istringstream words(lowercase(params_.missing));
    for (std::string word; words >> word;) {
      if (word.ends_with(',')) word.pop_back();
      request.missing.push_back(word);
    }
    if (params_.decimal != "auto")
      request.decimal = params_.decimal == "comma" ? table::Decimal::comma : table::Decimal::point;
    if (params_.dates != "auto") {
      request.order = params_.dates == "day_first" ? table::DayOrder::day_first : table::DayOrder::month_first;
    }
    return request;
  }

  void lay_windows(const table::Facts& facts) {
    constexpr double most_windows = 1e11;
    if (!(facts.total > 0 && std::isfinite(facts.total)))
      throw InputError(facts.source + " spans no time that can be counted");
    const double mean = facts.total / static_cast<double>(facts.length - facts.missing);
    shape_.dt = params_.window.value_or(std::strtod(fmt::format("{:.0e}", mean).c_str(), nullptr));
    if (!(facts.total / shape_.dt <= most_windows)) {
      throw ParameterError(
          "window", fmt::format("would cut the {:.4g} that the events span into more than {:g} windows", facts.total,
                                most_windows));
    }
    shape_.windows = static_cast<std::uint64_t>(facts.total / shape_.dt);
    shape_.opens_with_event = true;
    shape_.intervals_first = params_.kind == "intervals";
  }

  Params params_;
  DataFile file_;
  Shape shape_;
};

}  // namespace

void add_data(Catalogue& catalogue) { catalogue.add_model<Data>(); }

}  // namespace longtau
