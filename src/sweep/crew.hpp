/// The worker threads of one process, with their queue of orders and their finished reports.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "sweep/messages.hpp"

namespace longtau {

/// Its owner is woken when the queue runs low, not for each report, so tiny jobs come and go in batches.
class Crew {
 public:
  explicit Crew(const Catalogue& catalogue) : catalogue_(catalogue) {}
  /// Stops the jobs that are running and waits for them.
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Threads start as orders need them. After a `stop`, every order ends as soon as it can.
  void give(Dispatch dispatch);
  /// Sleeps for `seconds` at most, and returns whether the crew wants its reports taken now.
  bool wait(double seconds);
  std::vector<Report> take_reports();

 private:
  void work(CrewSettings settings);
  void post(Report report);

  const Catalogue& catalogue_;
  std::atomic<bool> stop_ = false;
  std::mutex mutex_;
  std::condition_variable ordered_;
  std::condition_variable reported_;
  std::deque<Order> orders_;
  std::vector<Report> reports_;
  std::size_t unfinished_ = 0;
  std::size_t low_mark_ = 0;
  bool calling_ = false;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace longtau
