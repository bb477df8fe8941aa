// Joins the other ranks when the program was started by an MPI launcher.
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <list>
#include <map>
#include <thread>
#include <utility>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "longtau/error.hpp"
#include "mpi/launch.hpp"

namespace longtau {
namespace {

/// MPI counts in ints, so a message goes in parts, of which the last has a tag of its own.
constexpr std::size_t largest_part = 1 << 28;
/// No further message is accepted while so much is being received or waits to be read. A large message stays with its
/// sender until then, so rank 0 needs no more memory for many ranks than for few.
constexpr std::size_t most_unread_bytes = 1 << 20;
constexpr int tag_more = 1;
constexpr int tag_end = 2;

/// Nothing here waits inside MPI, which would spin. Errors are left to MPI's default handler, which ends all ranks.
class MpiLink : public Link {
 public:
  MpiLink() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    open_peers_ = rank_ == 0 ? size_ - 1 : 1;
  }

  /// Each side says goodbye and reads on until the other has, so that no transfer is left half done.
  ~MpiLink() override {
    for (int peer = 0; peer < size_; ++peer) {
      if ((peer == 0) != (rank_ == 0)) post(peer, {}, tag_end);
    }
    while (open_peers_ > 0 || !outgoing_.empty()) {
      if (!MpiLink::poll()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    MPI_Finalize();
  }
  MpiLink(const MpiLink&) = delete;
  MpiLink& operator=(const MpiLink&) = delete;

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }
  bool busy() const override { return !outgoing_.empty() || !incoming_.empty(); }
  std::size_t unsent_bytes() const override { return unsent_bytes_; }
  void claim_cores(std::size_t threads) override { unbind_for(threads); }

  void send(std::size_t to, std::string bytes) override {
    std::size_t sent = 0;
    for (; bytes.size() - sent > largest_part; sent += largest_part) {
      post(static_cast<int>(to), bytes.substr(sent, largest_part), tag_more);
    }
    post(static_cast<int>(to), std::move(bytes.erase(0, sent)), tag_end);
  }

  std::optional<Message> poll() override {
    if (arrived_.empty()) {
      outgoing_.remove_if([this](Transfer& transfer) {
        if (!transfer.done()) return false;
        unsent_bytes_ -= transfer.bytes.size();
        return true;
      });
      // Open MPI looks for a match first and makes progress afterwards, so one miss means nothing.
      for (int misses = 0; misses < 2 && receiving_bytes_ < most_unread_bytes;) misses += accept() ? 0 : 1;
      for (auto source = incoming_.begin(); source != incoming_.end();) {
        gather(source->first, source->second);
        source =
            source->second.parts.empty() && source->second.bytes.empty() ? incoming_.erase(source) : std::next(source);
      }
    }
    if (arrived_.empty()) return {};
    Message message = std::move(arrived_.front());
    arrived_.pop_front();
    if (message.bytes.empty()) --open_peers_;
    return message;
  }

 private:
  struct Transfer {
    std::string bytes;
    int tag = tag_end;
    MPI_Request request = MPI_REQUEST_NULL;

    bool done() {
      int flag = 0;
      MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
      return flag != 0;
    }
  };
  struct Source {
    std::list<Transfer> parts;
    std::string bytes;
  };

  void post(int to, std::string bytes, int tag) {
    Transfer& transfer = outgoing_.emplace_back(Transfer{std::move(bytes), tag});
    unsent_bytes_ += transfer.bytes.size();
    MPI_Isend(transfer.bytes.data(), static_cast<int>(transfer.bytes.size()), MPI_BYTE, to, tag, MPI_COMM_WORLD,
              &transfer.request);
  }

  /// Begins to receive a part, if one is waiting.
  bool accept() {
    int found = 0;
    MPI_Message handle = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &handle, &status);
    if (found == 0) return false;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Transfer& part =
        incoming_[status.MPI_SOURCE].parts.emplace_back(Transfer{std::string(count, '\0'), status.MPI_TAG});
    receiving_bytes_ += count;
    MPI_Imrecv(part.bytes.data(), count, MPI_BYTE, &handle, &part.request);
    return true;
  }

  /// Parts may finish in any order, and are used in the order in which they were sent.
  void gather(int from, Source& source) {
    for (; !source.parts.empty() && source.parts.front().done(); source.parts.pop_front()) {
      Transfer& part = source.parts.front();
      receiving_bytes_ -= part.bytes.size();
      source.bytes = source.bytes.empty() ? std::move(part.bytes) : std::move(source.bytes) + part.bytes;
      if (part.tag == tag_end) arrived_.push_back({static_cast<std::size_t>(from), std::exchange(source.bytes, {})});
    }
  }

  int rank_ = 0;
  int size_ = 1;
  int open_peers_ = 0;
  std::size_t unsent_bytes_ = 0;
  std::size_t receiving_bytes_ = 0;
  std::list<Transfer> outgoing_;
  std::map<int, Source> incoming_;
  std::deque<Message> arrived_;
};

constexpr const char* separate_sweeps =
    "for a separate sweep in each task of srun, unset SLURM_STEP_NUM_TASKS in the task";

[[noreturn]] void refuse_copies(long tasks) {
  throw InputError(fmt::format(
      "longtau was started as {} unrelated copies, which would all write one output; use 'srun --mpi=pmix longtau run "
      "...', or the mpirun of the MPI that longtau was built with; {}",
      tasks, separate_sweeps));
}

/// Every rank calls it, and gets the same answer.
bool all_agree_on(const std::vector<std::string>& task) {
  std::vector<std::uint64_t> first = mapped(task, [](const std::string& part) { return hash_of(part); });
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_UINT64_T, 0, MPI_COMM_WORLD);
  int agreed = std::ranges::equal(task, first, [](const std::string& part, std::uint64_t hash) {
    return part.empty() || hash_of(part) == hash || hash == hash_of("");
  });
  MPI_Allreduce(MPI_IN_PLACE, &agreed, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return agreed != 0;
}

}  // namespace

std::unique_ptr<Link> join_ranks(const std::vector<std::string>& task) {
  const Launch launch = find_launch();
  if (launch.tasks == 1) return nullptr;
  if (!launch.connected) refuse_copies(launch.tasks);
  // On one node, shared memory is all that is needed, and Open MPI takes 0.2 s to look for faster networks.
  if (launch.one_node) setenv("OMPI_MCA_pml", "ob1", 0);
  auto link = std::make_unique<MpiLink>();
  // Under the launcher of another MPI, each process finds itself alone.
  if (link->size() == 1 && launch.tasks > 1) refuse_copies(launch.tasks);
  if (!all_agree_on(task) && link->rank() == 0) {
    throw InputError(
        fmt::format("the {} ranks of this launch were given different experiments, settings or outputs, but ranks "
                    "share one sweep; {}",
                    link->size(), separate_sweeps));
  }
  return link;
}

}  // namespace longtau
