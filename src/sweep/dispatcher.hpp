/// Moves orders from a master to the crews of all ranks, and their reports back. Threads alone are the case of one
/// rank.
#pragma once

#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "sweep/crew.hpp"
#include "sweep/link.hpp"
#include "sweep/master.hpp"
#include "sweep/stopwatch.hpp"

namespace longtau {

/// A rank gets one long order for each thread, or enough short ones to stay busy until the next arrive.
class Dispatcher {
 public:
  /// `link` may be null.
  Dispatcher(Master& master, const Catalogue& catalogue, CrewSettings settings, Link* link);

  /// Gives out orders, sleeps briefly if need be, and takes in reports. False once no order is out and none is left to
  /// give.
  bool turn();
  /// No more orders are given, and those that are out end as soon as they can.
  void stop();

 private:
  /// Orders ranks by need: whether all threads have an order, the microseconds of work in hand, and the rank.
  using Need = std::tuple<bool, std::int64_t, std::size_t>;
  struct Load {
    std::size_t orders = 0;
    std::int64_t microseconds = 0;
  };

  Need need_of(std::size_t rank) const;
  void change_load(std::size_t rank, std::int64_t microseconds);
  void give_orders();
  void send(std::size_t rank, Dispatch dispatch);
  void take(std::size_t rank, std::vector<Report> reports);

  Master& master_;
  CrewSettings settings_;
  Link* link_;
  Crew crew_;
  std::vector<Load> loads_;
  std::set<Need> needs_;
  /// The microseconds of each order that is out.
  std::unordered_map<std::uint64_t, std::int64_t> out_;
  Stopwatch quiet_;
  Stopwatch taken_;
  bool stopping_ = false;
};

}  // namespace longtau
