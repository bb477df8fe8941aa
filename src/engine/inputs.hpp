/// From the name of a channel and lists of steps to what an analysis reads.
#pragma once

#include <optional>
#include <string>

#include "engine/binder.hpp"

namespace longtau {

/// What an analysis asks for.
struct InputRequest {
  std::string channel;             ///< empty for the model's default
  bool increments = false;         ///< of what is still a walk after `prepare`
  const Value* prepare = nullptr;  ///< the analysis's own list
  std::string prefix;              ///< of that list, for messages
  Value last_steps;                ///< those that the entry itself asks for
};

/// The experiment's `prepare` acts on the values of a walk, whose increments are then those of the prepared values.
/// Likewise counts follow from prepared intervals, if intervals are what is read by default.
class Inputs {
 public:
  /// All arguments must outlive it.
  Inputs(Binder& binder, const Shape& shape, const Value& prepare, std::uint64_t stream);

  /// Nothing if a step is wrong, which the binder then knows. Throws ParameterError for `parameter` if there is no
  /// such channel.
  std::optional<Input> bind(const InputRequest& request, const std::string& parameter);
  /// The counts of the events as the model makes them.
  std::optional<Input> raw_counts();

 private:
  std::optional<Input> named(const std::string& name, const std::string& parameter);
  /// The default channel of one of the model's, or the other of the two.
  std::optional<Input> make(std::size_t source, bool other);
  std::string name_of(std::size_t source, bool other) const;
  bool append(Input& input, const Value& steps, const std::string& prefix, bool from_prepare);
  bool append_step(Input& input, const Value& name, Value settings, const std::string& prefix, bool from_prepare);
  Value count_step() const;

  Binder& binder_;
  const Shape& shape_;
  const Value& prepare_;
  std::uint64_t stream_;
  std::map<std::pair<std::size_t, bool>, std::optional<Input>> made_;
};

}  // namespace longtau
