#include "sweep/crew.hpp"

#include <pthread.h>

#include <chrono>
#include <utility>

#include "sweep/worker.hpp"

namespace longtau {

Crew::~Crew() {
  stop_ = true;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  ordered_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::give(Dispatch dispatch) {
  if (dispatch.stop) stop_ = true;
  {
    const std::lock_guard lock(mutex_);
    for (Order& order : dispatch.orders) orders_.push_back(std::move(order));
    unfinished_ += dispatch.orders.size();
    low_mark_ = orders_.size() / 2;
    while (threads_.size() < std::min<std::size_t>(unfinished_, dispatch.settings.threads)) {
      threads_.emplace_back(&Crew::work, this, dispatch.settings);
    }
  }
  ordered_.notify_all();
}

bool Crew::wait(double seconds) {
  std::unique_lock lock(mutex_);
  return reported_.wait_for(lock, std::chrono::duration<double>(seconds), [&] { return calling_; });
}

std::vector<Report> Crew::take_reports() {
  const std::lock_guard lock(mutex_);
  calling_ = false;
  return std::exchange(reports_, {});
}

void Crew::post(Report report) {
  std::unique_lock lock(mutex_);
  if (report.last) --unfinished_;
  const bool call = report.last && orders_.size() <= low_mark_ && !calling_;
  reports_.push_back(std::move(report));
  if (!call) return;
  calling_ = true;
  lock.unlock();
  reported_.notify_one();
}

void Crew::work(CrewSettings settings) {
  pthread_setname_np(pthread_self(), "longtau-worker");
  Worker worker(catalogue_, settings, stop_, [this](Report report) { post(std::move(report)); });
  while (true) {
    std::unique_lock lock(mutex_);
    ordered_.wait(lock, [&] { return closing_ || !orders_.empty(); });
    if (closing_) return;
    Order order = std::move(orders_.front());
    orders_.pop_front();
    lock.unlock();
    worker.carry_out(std::move(order));
  }
}

}  // namespace longtau
