// Each cell of the grid gets the mean of the samples in it, and an empty cell is missing. Nothing is interpolated,
// since that would make up correlation below the record's resolution.
#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "core/bind.hpp"
#include "core/durations.hpp"
#include "longtau/catalogue.hpp"

namespace longtau {
namespace {

/// Cells start at whole multiples of their width, or with the months of the calendar.
struct TimeCells {
  double width = 1;
  int months = 0;
  double day = 1;  ///< in the unit of time

  std::int64_t cell_of(double time) const {
    if (months == 0) return static_cast<std::int64_t>(std::floor(time / width + 1e-7));
    using namespace std::chrono;
    const year_month_day date{sys_days(days(static_cast<int>(std::floor(time / day + 1e-7))))};
    const int month = 12 * static_cast<int>(date.year()) + static_cast<int>(static_cast<unsigned>(date.month())) - 1;
    return month / months;
  }
  double start_of(std::int64_t cell) const {
    if (months == 0) return static_cast<double>(cell) * width;
    using namespace std::chrono;
    const auto first = static_cast<int>(cell) * months;
    return day * static_cast<double>(sys_days(year(first / 12) / month(first % 12 + 1) / 1).time_since_epoch().count());
  }
};

class Gridding final : public Transform {
 public:
  Gridding(const TimeCells& cells, const Channel& input)
      : cells_(cells), input_(input), state_{cells.cell_of(input.origin), 0, input.origin} {}

  void push(std::span<const double> samples, const Sink& sink) override {
    std::vector<double> out;
    for (const double x : samples) {
      if (input_.kind != Kind::intervals) state_.time = input_.time_of(state_.position++);
      for (const std::int64_t cell = cells_.cell_of(state_.time); state_.cell < cell;) {
        out.push_back(close());
        if (out.size() == Model::block) sink(std::exchange(out, {}));
      }
      if (std::isnan(x)) continue;
      state_.sum += x;
      ++state_.known;
      if (input_.kind == Kind::intervals) state_.time += x;
    }
    sink(out);
  }
  void finish(const Sink& sink) override { sink(std::vector{close()}); }
  std::vector<double> counters() const override { return {state_.cells, state_.empty}; }
  void archive(Archive& archive) override { archive(state_); }

 private:
  double close() {
    ++state_.cell;
    ++state_.cells;
    const double known = std::exchange(state_.known, 0);
    const double sum = std::exchange(state_.sum, 0);
    state_.empty += known == 0 ? 1 : 0;
    return known == 0 ? not_a_number : input_.kind == Kind::counts ? sum : sum / known;
  }

  struct State {
    std::int64_t cell;
    std::uint64_t position;
    double time, sum = 0, known = 0, cells = 0, empty = 0;
  };
  const TimeCells& cells_;
  const Channel& input_;
  State state_;
};

class Resample final : public Step {
 public:
  static constexpr std::string_view name = "resample";
  static constexpr std::string_view summary =
      "the mean in each cell of an even grid of times, or the sum of counts; an empty cell is missing";
  struct Params {
    std::string step;
    void describe(Fields& fields) {
      fields.add("step", step, "in the series' unit of time, or as in 6h, 30d or month").or_number().required();
    }
  };

  Resample(const Params& params, const Channel& input) : Step(input), input_(input), text_(params.step) {
    const std::optional<double> duration = duration_of(params.step, input, "step");
    cells_ = {duration ? *duration : *to_number(params.step), 0, seconds_in("day") / seconds_in(input.time_unit)};
    const double months = cells_.width * seconds_in(input.time_unit) / seconds_in("month");
    if (input.dates && months > 0.5 && months < 1e4 && std::abs(months - std::round(months)) < 1e-9)
      cells_.months = static_cast<int>(std::round(months));

    const bool events = input.kind == Kind::intervals;
    const double end =
        events ? input.origin + input.duration : input.time_of(std::max<std::uint64_t>(input.length, 1) - 1);
    const double most = 100 * static_cast<double>(input.length) + 1e6;
    if (!(cells_.width > 0 && (end - input.origin) / cells_.width <= most && std::abs(end / cells_.width) < 1e15))
      throw ParameterError(
          "step", fmt::format("is {}; expected a time above 0 that gives at most {:.0f} cells", params.step, most));
    const std::int64_t first = cells_.cell_of(input.origin);
    output.length = cells_.cell_of(end) - first + 1;
    output.exact_length = input.exact_length && !events;
    output.dt = cells_.width;
    output.origin = cells_.start_of(first);
    output.times = nullptr;
    if (cells_.months > 0)
      output.times = [cells = cells_, first](std::uint64_t i) {
        return cells.start_of(first + static_cast<std::int64_t>(i));
      };
    output.locate = nullptr;
    output.gaps = true;
    output.integer = input.kind == Kind::counts;
    if (events) output.kind = Kind::series;
  }
  std::unique_ptr<Transform> start(Rng /*rng*/) const override { return std::make_unique<Gridding>(cells_, input_); }
  Cost cost() const override { return {8}; }
  std::string account(double samples, std::span<const double> counters) const override {
    return fmt::format("put {:.0f} samples into {:.0f} cells of {}, of which {:.0f} are empty", samples, counters[0],
                       text_, counters[1]);
  }

 private:
  Channel input_;
  std::string text_;
  TimeCells cells_;
};

}  // namespace

void add_resample(Catalogue& catalogue) { catalogue.add_step<Resample>(); }

}  // namespace longtau
