// The order of rival models.
#include <algorithm>
#include <cmath>

#include "experiment/result_builder.hpp"
#include "longtau/fields.hpp"

namespace longtau {

void rank_fits(Result& result) {
  const Variable* target = result.find("fit_target");
  if (target == nullptr || target->attribute("analysis_type") != "fit") return;
  const Variable &pvalue = result["fit_pvalue"], &aic = result["fit_aic"], &statistics = result["fit_statistics"];
  std::map<std::string, std::vector<std::size_t>> rivals;
  for (std::size_t i = 0; i < target->size(); ++i) {
    if (!std::isnan(aic.number(i))) rivals[target->text(i)].push_back(i);
  }
  if (std::ranges::none_of(rivals, [](const auto& group) { return group.second.size() > 1; })) return;

  std::vector<double> ranks(target->size(), not_a_number);
  for (auto& [data, points] : rivals) {
    const double first = statistics.number(points.front());
    const bool alike = std::ranges::all_of(points, [&](std::size_t i) { return statistics.number(i) == first; });
    std::ranges::stable_sort(points, {},
                             [&](std::size_t i) { return std::pair(alike ? 0 : -pvalue.number(i), aic.number(i)); });
    for (std::size_t place = 0; place < points.size(); ++place) ranks[points[place]] = static_cast<double>(place + 1);
  }
  Variable rank{"fit_rank", pvalue.dims, pvalue.shape, std::move(ranks), pvalue.attributes};
  rank.attributes["quantity"] = "rank";
  rank.attributes["long_name"] = "rank among the fits to the same data";
  result.variables.insert(result.variables.begin() + (&pvalue - result.variables.data()), std::move(rank));
}

}  // namespace longtau
