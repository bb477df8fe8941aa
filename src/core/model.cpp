#include "longtau/model.hpp"

namespace longtau {

void Model::fill(std::span<Path* const> paths, std::span<double* const> rows, std::size_t count) const {
  for (std::size_t i = 0; i < paths.size(); ++i) paths[i]->fill({rows[i], count});
}

}  // namespace longtau
