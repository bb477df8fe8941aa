// The verdict on long memory. Replicas are judged one by one, and the result gives the share of each verdict.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analyses/reading.hpp"
#include "longtau/catalogue.hpp"
#include "methods/likelihood/pooling.hpp"
#include "methods/memory/usual_tools.hpp"
#include "methods/memory/verdict.hpp"
#include "numerics/distributions.hpp"

namespace longtau {
namespace {

using memory::Judgement;
using memory::Octave;

struct Finding {
  Judgement judgement;
  bool by_dfa = false, by_qu = false;

  void archive(Archive& a) { a(judgement, by_dfa, by_qu); }
};

struct Rival {
  std::string_view name, label;
  double memory::RivalPvalues::*pvalue;
};
constexpr std::array<Rival, 4> rivals{{
    {"one_relaxation_pvalue", "p-value of one relaxation", &memory::RivalPvalues::one_relaxation},
    {"two_relaxations_pvalue", "p-value of two relaxations", &memory::RivalPvalues::two_relaxations},
    {"level_shifts_pvalue", "p-value of level shifts", &memory::RivalPvalues::level_shifts},
    {"diffusion_pvalue", "p-value of a Markov diffusion", &memory::RivalPvalues::diffusion},
}};

/// Of what `pick` gives for the replicas that have it.
template <class Pick>
double median(std::span<const Finding> findings, Pick pick) {
  std::vector<double> values;
  for (const Finding& finding : findings) {
    if (!std::isnan(pick(finding.judgement))) values.push_back(pick(finding.judgement));
  }
  std::ranges::sort(values);
  return values.empty() ? not_a_number : sample_quantile(values, 0.5);
}

void set_share(Record& record, std::string_view name, double count, double total) {
  const double share = count / total;
  Quantity& quantity = record.set(name, share);
  if (total > 1) {
    quantity.with_errors({std::sqrt(share * (1 - share) / total)});
  } else {
    quantity.detail();
  }
}

void set_curves(Record& record, std::span<const Finding> findings) {
  constexpr int most_octaves = 48;
  std::vector<double> scales;
  std::array<std::vector<double>, 2> exponents, errors;
  for (int octave = 0; octave < most_octaves; ++octave) {
    for (std::size_t curve = 0; curve < 2; ++curve) {
      double sum = 0, weight = 0;
      for (const Finding& finding : findings) {
        const memory::Survey& survey = finding.judgement.survey;
        const std::vector<Octave>& octaves = curve == 0 ? survey.plain : survey.interior;
        const auto local = std::ranges::find(octaves, std::ldexp(1, octave), &Octave::scale);
        if (local == octaves.end()) continue;
        sum += local->exponent / local->variance();
        weight += 1 / local->variance();
      }
      if (curve == 0 && weight == 0) break;
      if (curve == 0) scales.push_back(std::ldexp(1, octave));
      exponents[curve].push_back(weight > 0 ? sum / weight : not_a_number);
      errors[curve].push_back(weight > 0 ? 1 / std::sqrt(weight) : not_a_number);
    }
  }
  if (scales.empty()) return;
  record.set("n", scales);
  record.set("exponent", exponents[0]).with_errors(errors[0]);
  record.set("interior", exponents[1]).with_errors(errors[1]);
}

class Memory final : public Estimator<Finding> {
 public:
  static constexpr std::string_view name = "memory";
  static constexpr std::string_view summary = "verdict on long memory: true, spurious, none or undecided, and why";
  static constexpr int revision = 4;

  struct Params {
    bool compare = false;
    void describe(Fields& fields) {
      fields.add("compare", compare, "also count how often DFA and Qu's test would call the series long memory");
    }
  };

  Memory(const Params& params, const Channel& source) : Estimator(source), compare_(params.compare) {
    declare().word("verdict", "verdict on long memory");
    declare().scalar("hurst", "Hurst index H of the driving noise");
    declare().scalar("pvalue", "p-value of the nearest account without long memory").without_error();
    for (const Rival& rival : rivals) declare().scalar(std::string(rival.name), std::string(rival.label)).detail();
    declare().word("reason", "reason for the verdict").detail();
    for (const std::string_view verdict : memory::verdict_names)
      declare().scalar(std::string(verdict), fmt::format("share of replicas called {}", verdict));
    declare().scalar("dfa", "share in which DFA finds long memory").only(compare_, "with compare");
    declare().scalar("qu", "share in which Qu's test accepts long memory").only(compare_, "with compare");
    declare().scalar("fit_from", "first scale of the evidence").in(units::samples).detail();
    declare().scalar("fit_to", "last scale of the evidence").in(units::samples).detail();
    declare().abscissa("n", "scale n (samples)").in(units::samples).log();
    declare().curve("exponent", "local exponent of the values", {"n"});
    declare().curve("interior", "away from the extremes", {"n"}).drawn_with("exponent");
  }

  Cost cost() const override { return {compare_ ? 200.0 : 150.0, 72 * static_cast<double>(channel().length)}; }

  Finding analyse(std::span<const double> samples, std::span<const double> /*partner*/) const override {
    Finding finding{memory::judge(samples, reading_of(channel()), wild_samples_of(channel()))};
    if (!compare_) return finding;
    std::vector<double> steps;
    if (channel().kind == Kind::walk && !samples.empty()) {
      steps.resize(samples.size());
      std::adjacent_difference(samples.begin(), samples.end(), steps.begin());
      samples = std::span(steps).subspan(1);
    }
    finding.by_dfa = memory::dfa_finds_memory(samples);
    finding.by_qu = memory::qu_finds_memory(samples);
    return finding;
  }

  Record pool(std::vector<Finding> parts) const override {
    const auto verdict_of = [](const Finding& part) { return static_cast<std::size_t>(part.judgement.verdict()); };
    const auto total = static_cast<double>(parts.size());
    std::array<double, memory::verdict_names.size()> counts{};
    for (const Finding& part : parts) ++counts[verdict_of(part)];
    const auto commonest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
    std::string reason = std::ranges::find(parts, commonest, verdict_of)->judgement.explanation();
    const bool majority = 2 * counts[commonest] > total;
    if (!majority) {
      reason = "no verdict holds for more than half of the replicas";
    } else if (total > 1) {
      reason = fmt::format("{} of {} replicas; in the first of them, {}", counts[commonest], total, reason);
    }

    Record record = new_record();
    record.set_word("verdict", std::string(majority ? memory::verdict_names[commonest] : "undecided"));
    std::vector<likelihood::Measurement> estimates;
    double wild = 0;
    for (const Finding& part : parts) {
      estimates.push_back({part.judgement.hurst, part.judgement.error, part.judgement.survey.known});
      wild += static_cast<double>(part.judgement.wild);
    }
    // The few replicas that give an H where most do not are no fair sample.
    const auto given = std::ranges::count_if(estimates, [](const auto& one) { return !std::isnan(one.value); });
    const auto hurst =
        2 * given >= std::ssize(parts) ? likelihood::weighted_mean(estimates) : likelihood::Measurement{};
    record.set("hurst", hurst.value).with_errors({hurst.error});
    record.set("pvalue", median(parts, [](const Judgement& j) { return j.pvalue(); }));
    for (const Rival& rival : rivals) {
      record.set(rival.name, median(parts, [&](const Judgement& j) { return j.pvalues.*rival.pvalue; }));
    }
    record.set_word("reason", reason);
    if (total == 1) record.notes.push_back(fmt::format("Verdict {}: {}.", record["verdict"].text, reason));
    for (std::size_t i = 0; i < counts.size(); ++i) set_share(record, memory::verdict_names[i], counts[i], total);
    if (compare_) {
      set_share(record, "dfa", static_cast<double>(std::ranges::count_if(parts, &Finding::by_dfa)), total);
      set_share(record, "qu", static_cast<double>(std::ranges::count_if(parts, &Finding::by_qu)), total);
    }
    record.set("fit_from", median(parts, [](const Judgement& j) { return j.scales.from; }));
    record.set("fit_to", median(parts, [](const Judgement& j) { return j.scales.to; }));
    set_curves(record, parts);
    const Judgement& first = parts.front().judgement;
    note_removals(record, wild, total == 1 ? first.periods : Numbers(), total == 1 && first.detrended);
    if (total == 1 && first.scores) {
      record.notes.emplace_back("The values are far from Gaussian, so the spectrum is that of their normal scores.");
    }
    return record;
  }

 private:
  bool compare_;
};

}  // namespace

void add_memory(Catalogue& catalogue) { catalogue.add_analysis<Memory>(); }

}  // namespace longtau
