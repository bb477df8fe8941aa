#include "longtau/archive.hpp"

#include "longtau/error.hpp"

namespace longtau {

void Archive::transfer_bytes(void* data, std::size_t size) {
  if (size == 0) return;
  if (!restoring_) {
    output_.append(static_cast<const char*>(data), size);
    return;
  }
  if (size > input_.size()) throw Failure("saved state is cut short");
  input_.copy(static_cast<char*>(data), size);
  input_.remove_prefix(size);
}

std::size_t Archive::transfer_count(std::size_t count, std::size_t least_bytes_each) {
  std::uint64_t stored = count;
  transfer_bytes(&stored, sizeof stored);
  if (restoring_ && stored > input_.size() / least_bytes_each) throw Failure("saved state is cut short");
  return stored;
}

}  // namespace longtau
