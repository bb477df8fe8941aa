// The verdict on long memory. Replicas are judged one by one, and the result gives the share of each verdict.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "longtau/catalogue.hpp"
#include "longtau/error.hpp"
#include "methods/memory/rivals.hpp"
#include "methods/memory/verdict.hpp"
#include "numerics/distributions.hpp"

namespace longtau {
namespace {

using memory::Judgement;
using memory::Octave;

/// A replica's sums. The octaves follow, each as an exponent and its weight: first plain, then in the interior.
enum Slot { replicas, ground, hurst, error, pvalue, scale_from, scale_to, missing, by_dfa, by_qu, octaves };
constexpr std::size_t most_octaves = 48;

std::size_t slot_of(std::size_t curve, std::size_t octave) { return octaves + 2 * (curve * most_octaves + octave); }

void store(std::span<const Octave> list, std::size_t curve, std::vector<double>& values) {
  for (const Octave& octave : list) {
    const std::size_t slot = slot_of(curve, static_cast<std::size_t>(std::ilogb(octave.scale)));
    values.at(slot) = octave.exponent;
    values.at(slot + 1) = 1 / octave.variance();
  }
}

Judgement judgement_in(const Sums& part) {
  const std::vector<double>& v = part.values;
  if (v[replicas] != 1) throw Failure("the verdicts of several replicas cannot be added");
  return {static_cast<memory::Ground>(v[ground]), v[hurst], v[error], v[pvalue], {v[scale_from], v[scale_to]}};
}

/// One slot of every replica that has it, in increasing order.
std::vector<double> column(std::span<const Sums> parts, Slot slot) {
  std::vector<double> values;
  for (const Sums& part : parts) {
    if (!std::isnan(part.values[slot])) values.push_back(part.values[slot]);
  }
  std::ranges::sort(values);
  return values;
}

double median(std::span<const Sums> parts, Slot slot) {
  const std::vector<double> values = column(parts, slot);
  return values.empty() ? not_a_number : sample_quantile(values, 0.5);
}

/// Adds the mean of `values` and its standard error, which is `lone_error` for one value.
void add_mean(Record& record, const std::string& name, const std::string& label, const std::vector<double>& values,
              double lone_error = not_a_number) {
  const auto count = static_cast<double>(values.size());
  double mean = values.empty() ? not_a_number : 0, squares = 0;
  for (const double x : values) mean += x / count;
  for (const double x : values) squares += (x - mean) * (x - mean);
  record.scalar(name, label, mean).with_errors({count > 1 ? std::sqrt(squares / (count - 1) / count) : lone_error});
}

void add_share(Record& record, const std::string& name, const std::string& label, double count, double total) {
  const double share = count / total;
  Quantity& quantity = record.scalar(name, label, share);
  if (total > 1) {
    quantity.with_errors({std::sqrt(share * (1 - share) / total)});
  } else {
    quantity.detail();
  }
}

void add_curves(Record& record, std::span<const Sums> parts) {
  std::vector<double> scales;
  std::array<std::vector<double>, 2> exponents, errors;
  for (std::size_t octave = 0; octave < most_octaves; ++octave) {
    for (std::size_t curve = 0; curve < 2; ++curve) {
      double sum = 0, weight = 0;
      for (const Sums& part : parts) {
        const std::size_t slot = slot_of(curve, octave);
        sum += part.values[slot] * part.values[slot + 1];
        weight += part.values[slot + 1];
      }
      if (curve == 0 && weight == 0) break;
      if (curve == 0) scales.push_back(std::ldexp(1, static_cast<int>(octave)));
      exponents[curve].push_back(weight > 0 ? sum / weight : not_a_number);
      errors[curve].push_back(weight > 0 ? 1 / std::sqrt(weight) : not_a_number);
    }
  }
  if (scales.empty()) return;
  record.abscissa("n", "scale n (samples)", scales).log();
  record.curve("exponent", "local exponent of the values", {"n"}, exponents[0]).with_errors(errors[0]);
  record.curve("interior", "away from the extremes", {"n"}, exponents[1]).with_errors(errors[1]).drawn_with("exponent");
}

class Memory final : public WholeSeries {
 public:
  static constexpr std::string_view name = "memory";
  static constexpr std::string_view summary = "verdict on long memory: true, spurious, none or undecided, and why";
  static constexpr Reads reads = Reads::noise;

  struct Params {
    bool compare = false;
    void describe(Fields& fields) {
      fields.add("compare", compare, "also count how often DFA and Qu's test would call the series long memory");
    }
  };

  Memory(const Params& params, const Channel& source) : WholeSeries(source), compare_(params.compare) {}

  Cost cost() const override { return {compare_ ? 80.0 : 25.0, (compare_ ? 4 : 3) * WholeSeries::cost().bytes}; }

  Sums analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    const memory::Survey survey = memory::survey(samples, reading());
    const Judgement found = memory::judge(survey);
    std::vector<double> values{1,
                               static_cast<double>(found.ground),
                               found.hurst,
                               found.error,
                               found.pvalue,
                               found.scales.from,
                               found.scales.to,
                               static_cast<double>(samples.size()) - survey.known,
                               compare_ && memory::dfa_finds_memory(samples) ? 1.0 : 0.0,
                               compare_ && memory::qu_finds_memory(samples) ? 1.0 : 0.0};
    values.resize(slot_of(2, 0));
    store(survey.plain, 0, values);
    store(survey.interior, 1, values);
    return {{}, values};
  }

  Record estimate(const Sums& sums) const override { return summarise({sums}); }

  Record summarise(std::vector<Sums> parts) const override {
    const auto verdict_of = [](const Sums& part) { return static_cast<std::size_t>(judgement_in(part).verdict()); };
    const auto total = static_cast<double>(parts.size());
    std::array<double, memory::verdict_names.size()> counts{};
    for (const Sums& part : parts) ++counts[verdict_of(part)];
    const auto commonest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
    std::string reason = judgement_in(*std::ranges::find(parts, commonest, verdict_of)).reason();
    const bool majority = 2 * counts[commonest] > total;
    if (!majority) {
      reason = "no verdict holds for more than half of the replicas";
    } else if (total > 1) {
      reason = fmt::format("{} of {} replicas; in the first of them, {}", counts[commonest], total, reason);
    }

    Record record;
    record.word("verdict", "verdict on long memory",
                std::string(majority ? memory::verdict_names[commonest] : "undecided"));
    // The exponent of bursts says nothing about the noise that drives them.
    std::vector<Sums> measured = parts;
    std::erase_if(measured, [](const Sums& part) { return judgement_in(part).ground == memory::Ground::intermittent; });
    add_mean(record, "hurst", "Hurst index H of the driving noise", column(measured, hurst), median(measured, error));
    record.scalar("pvalue", "p-value of the nearest account without long memory", median(measured, pvalue)).exact =
        true;
    record.word("reason", "reason for the verdict", reason).detail();
    if (total == 1) record.notes.push_back(fmt::format("Verdict {}: {}.", record["verdict"].text, reason));
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::string word(memory::verdict_names[i]);
      add_share(record, word, "share of replicas called " + word, counts[i], total);
    }
    if (compare_) {
      const auto calls = [&](Slot slot) { return static_cast<double>(std::ranges::count(column(parts, slot), 1.0)); };
      add_share(record, "dfa", "share in which DFA finds long memory", calls(by_dfa), total);
      add_share(record, "qu", "share in which Qu's test accepts long memory", calls(by_qu), total);
    }
    record.scalar("fit_from", "first scale of the evidence", median(parts, scale_from)).detail();
    record.scalar("fit_to", "last scale of the evidence", median(parts, scale_to)).detail();
    add_curves(record, parts);
    if (const double gaps = median(parts, missing); gaps > 0) {
      record.notes.push_back(fmt::format(
          "{} samples are missing. A gap is bridged at scales beyond its length, and left out at finer ones.", gaps));
    }
    return record;
  }

 private:
  memory::Reading reading() const {
    if (channel().name == "increments") return memory::Reading::increments;
    return channel().of_walk ? memory::Reading::walk : memory::Reading::series;
  }

  bool compare_;
};

}  // namespace

void add_memory(Catalogue& catalogue) { catalogue.add_analysis<Memory>(); }

}  // namespace longtau
