/// An experiment file, and the grid of points that it stands for.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/point.hpp"

namespace longtau {

class Expectations;
class Grid;
class WindowAxis;

/// All that defines an experiment.
struct ExperimentSource {
  std::string text;
  /// The file's name in messages. Paths in the text are relative to its folder.
  std::string path = "experiment.yaml";
  /// "KEY=VALUE", as given to `--set`.
  std::vector<std::string> sets;
  /// If this is not null, it is the experiment, and `text` only a record of it that lacks its arrays.
  Value tree;

  /// Throws InputError if the file cannot be read.
  static ExperimentSource from_file(const std::string& path, std::vector<std::string> sets = {});
  static ExperimentSource from_value(Value tree, std::vector<std::string> sets = {});
};

/// The settings of a point that are plain values.
struct RunParams {
  std::int64_t seed = 0;
  std::int64_t replicas = 1;
  bool common_noise = false;
  void describe(Fields& fields);
};

/// One dimension of a sweep.
struct Axis {
  std::string name;                 ///< in the result, such as "hurst"
  std::string key;                  ///< in the experiment, such as "model.hurst"
  std::vector<std::string> labels;  ///< one for each value, all different
  std::vector<double> numbers;      ///< the values if all are numbers, and otherwise empty
  std::string units;                ///< if the numbers are dates, as in "days since 1970-01-01"
};

class Experiment {
 public:
  static constexpr std::size_t max_points = 10'000'000;

  /// Is shown each point, from several threads at once and in any order.
  using Visitor = std::function<void(std::size_t index, const Point& point)>;

  /// Throws InputError with every problem, those of each point included. Checking binds every point, so a caller
  /// that needs to see them all can save a second pass: `prepare` gets the number of points and returns a visitor.
  Experiment(ExperimentSource source, const Catalogue& catalogue,
             const std::function<Visitor(std::size_t points)>& prepare = {});
  /// For a caller that binds and runs the points of `source.tree` itself, and wants only their layout in a result. They
  /// have the analyses of `longest`, and no windows that it lacks.
  Experiment(ExperimentSource source, const Point& longest);

  const ExperimentSource& source() const { return source_; }
  const std::string& title() const { return title_; }
  /// Those of the result: the sweep's, and `window_start` if there are sliding windows.
  const std::vector<Axis>& axes() const { return axes_; }
  /// The elements of the result's arrays: one for each point and each window of any point.
  std::size_t cells() const;
  /// Of a point's window, or of its first.
  std::size_t cell(std::size_t point, std::size_t window = 0) const;
  std::size_t point_of(std::size_t cell) const;
  /// Empty without sliding windows.
  const std::vector<double>& window_starts() const { return window_starts_; }

  /// The number of points. They are numbered row-major over the sweep's axes.
  std::size_t size() const;
  /// Made on demand, so that a large grid takes no memory. Safe to call from any thread.
  PointSpec point(std::size_t index) const;
  /// Such as "preset=M1, form=eq10"; empty when nothing is swept.
  std::string label(std::size_t index) const;

  /// The names of the analyses of all points, in the order of the file.
  const std::vector<std::string>& analysis_names() const { return analysis_names_; }
  /// The `report:` section, with axes by their names in the result.
  const std::map<std::string, std::string>& report() const { return report_; }
  /// The first that any point's model gives, with that point; empty if there is none.
  const std::string& caution() const { return caution_; }
  const Expectations& expectations() const { return *expectations_; }

 private:
  void lay_out(Value tree, std::vector<Value> sets, const WindowAxis& windows, const Cache& cache,
               std::vector<Problem>& problems);

  ExperimentSource source_;
  std::shared_ptr<const void> open_files_;
  std::string title_;
  std::string caution_;
  std::vector<Axis> axes_;
  std::vector<std::string> analysis_names_;
  std::map<std::string, std::string> report_;
  std::vector<double> window_starts_;
  std::size_t window_stride_ = 1;
  std::shared_ptr<const Grid> grid_;
  std::shared_ptr<const Grid> cells_;  ///< the grid of the result
  std::shared_ptr<const Expectations> expectations_;
};

/// The point that these settings stand for. What is wrong with their outline goes to `problems`.
PointSpec spec_of(Value settings, std::vector<Problem>& problems);

/// The settings of one point, without checking them or reading any data.
Value settings_of(const ExperimentSource& source, std::size_t point);

}  // namespace longtau
