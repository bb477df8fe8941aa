/// What an analysis or a model reports for one point of a sweep.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace longtau {

/// A scalar, a word, an abscissa or a curve. It is stored as `/<analysis>_<name>`.
struct Quantity {
  /// How much attention it gets in tables and figures.
  enum class Role {
    result,     ///< a finding: in the short table, drawn with error bars
    detail,     ///< bookkeeping such as counts and fit limits: stored, shown and exported, but not drawn
    reference,  ///< a fitted line or a true function: drawn as a plain line in its `panel`
  };

  std::string name;
  std::string label;              ///< for the axis of a figure
  std::vector<std::string> dims;  ///< names of its abscissae: none for a scalar, its own name for an abscissa
  std::vector<double> values;     ///< row-major over `dims`; NaN where unknown
  std::vector<double> errors;     ///< standard errors of `values`, or empty
  std::string text;               ///< a word or sentence, when `values` is empty
  std::string panel;              ///< the curve that this one is drawn with; empty for a figure of its own
  Role role = Role::result;
  bool logarithmic = false;  ///< best drawn on a logarithmic axis
  bool exact = false;        ///< has no sampling error, so the jackknife leaves it alone

  bool is_text() const { return values.empty() && dims.empty(); }
  bool is_abscissa() const { return dims.size() == 1 && dims.front() == name; }

  Quantity& log();
  /// Marks it as exact and as a detail.
  Quantity& detail();
  Quantity& drawn_with(std::string curve);
  /// Marks it as exact and as a reference line for `curve`.
  Quantity& reference_for(std::string curve);
  Quantity& with_errors(std::vector<double> standard_errors);
};

/// Named quantities, in the order in which they are shown. A returned reference lasts until the next addition.
struct Record {
  std::vector<Quantity> quantities;
  /// Sentences for the user about this result: what was left out, what was assumed, what looks wrong.
  std::vector<std::string> notes;

  Quantity& scalar(std::string name, std::string label, double value);
  Quantity& word(std::string name, std::string label, std::string text);
  Quantity& abscissa(std::string name, std::string label, std::vector<double> values);
  Quantity& curve(std::string name, std::string label, std::vector<std::string> dims, std::vector<double> values);

  /// Null when there is no such quantity.
  const Quantity* find(std::string_view name) const;
  /// Throws std::out_of_range when there is no such quantity.
  const Quantity& operator[](std::string_view name) const;
  /// The value and the standard error of a scalar; the error is NaN if there is none.
  double value(std::string_view name) const;
  double error(std::string_view name) const;
};

}  // namespace longtau
