/// What the attributes of a result say about its datasets, as docs/file-format.md lays them down.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/report_section.hpp"
#include "report/figure.hpp"
#include "report/report.hpp"

namespace longtau::report {

/// The settings of a result's experiment after `--set`, with dotted keys nested. One that does not hold at every point
/// says so in its text. No file is read, since a result may be far from its data.
Value settings_in(const Result& result);

/// A source, with the attributes that hold YAML parsed.
struct Document {
  explicit Document(const Source& source);

  std::string title() const { return result.attribute("title").empty() ? name : result.attribute("title"); }
  /// One series, such as a measured one, rather than an ensemble.
  bool is_lone(std::size_t point) const { return result["model_replicas"].number(point) == 1; }

  const std::string& name;
  const Result& result;
  ReportSection section;
  Value experiment;  ///< as settings_in() gives it
};

inline const std::string band_legend = "95% of replicas";

bool has_role(const Variable& variable, std::string_view role);
/// The dimensions that a quantity has besides the sweep's.
std::size_t own_rank(const Result& result, const Variable& variable);
/// The analyses in the order of the experiment, and then whatever else has quantities, such as the model.
std::vector<std::string> groups_of(const Result& result);
/// The datasets of one of those that have this role, without the edges of bands.
std::vector<const Variable*> quantities_of(const Result& result, const std::string& group, std::string_view role);
/// Such as "far (dfa) of increments".
std::string group_title(const Result& result, const std::string& group);
/// The datasets of this role and rank that are drawn with `curve`.
std::vector<const Variable*> drawn_with(const Result& result, const Variable& curve, std::string_view role,
                                        std::size_t rank);

/// Values of a coordinate, as dates if they are, and with as many digits as tell them apart.
std::vector<std::string> ticks(const Variable& coordinate, const std::vector<std::size_t>& indices);
/// A scalar or a word with its error, such as "0.693 ± 0.012".
std::string value_text(const Result& result, const Variable& variable, std::size_t point, double sign = 1);
/// The range on which an analysis was fitted at a point, such as "10 to 300"; empty if it declares none.
std::string range_text(const Result& result, const std::string& group, std::size_t point);

std::vector<double> gather(const Variable& variable, const std::vector<std::size_t>& indices);
/// The elements of `variable` at `indices`, with bars of one standard error.
Layer estimates(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices);
/// Its band; one without elements if it has none.
Layer band(const Result& result, const Variable& variable, const std::vector<std::size_t>& indices);

/// The quantity of the same name in `overlay`, if it estimates the same thing.
const Variable* counterpart(const Document& overlay, const Result& host, const Variable& variable);
/// A sentence on how two files differ in what an analysis read and how; empty if they do not.
std::string differences(const Document& overlay, const Document& host, const Variable& variable);

}  // namespace longtau::report
