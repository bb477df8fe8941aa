/// Sharing costly immutable objects between the jobs of a process.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

namespace longtau {

/// The T made from `arguments`. It is built once for as long as anyone holds it, and each thread holds on to about
/// `Kept` recent ones. Threads that want different objects do not wait for each other.
template <class T, std::size_t Kept, class... Arguments>
std::shared_ptr<const T> latest(Arguments... arguments) {
  struct Slot {
    std::once_flag once;
    std::unique_ptr<const T> object;
  };
  using Key = std::tuple<Arguments...>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<Slot>> shared;
  thread_local std::map<Key, std::shared_ptr<Slot>> kept;

  const Key key(arguments...);
  if (!kept.contains(key)) {
    if (kept.size() >= Kept) kept.clear();
    const std::lock_guard lock(mutex);
    std::erase_if(shared, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Slot> slot = shared[key].lock();
    if (!slot) shared[key] = slot = std::make_shared<Slot>();
    kept[key] = slot;
  }
  const std::shared_ptr<Slot> slot = kept[key];
  std::call_once(slot->once, [&] { slot->object = std::make_unique<const T>(arguments...); });
  return {slot, slot->object.get()};
}

}  // namespace longtau
