#include "layers/halo_peers.hpp"

#ifdef HERALD_HAVE_PETSC
#include <petscsf.h>
#endif

#include <memory>
#include <stdexcept>

namespace herald::bench::layers {
namespace {

enum class transport { plain, persistent, neighbourhood };

/// Posts its receives first, sends each message as soon as it is packed, and uses adjacent ghosts in place.
class by_hand {
 public:
  by_hand(const ghost_plan& plan, double* ghosts, bool accumulates, transport kind)
      : plan_{plan},
        ghosts_{ghosts},
        accumulates_{accumulates},
        kind_{kind},
        count_{static_cast<int>(plan.neighbours.size())},
        packed_owned_(plan.shared.size()),
        packed_ghosts_(plan.places.size()),
        counts_(count_ + 1, plan.each),
        starts_(count_ + 1),
        requests_(2 * count_, MPI_REQUEST_NULL) {
    double* const ghost_side = plan.places.empty() ? ghosts : packed_ghosts_.data();
    sent_ = accumulates ? ghost_side : packed_owned_.data();
    received_ = accumulates ? packed_owned_.data() : ghost_side;
    for (int i = 0; i < count_; ++i) starts_[i] = i * plan.each;

    const int* const ranks = plan.neighbours.data();
    if (kind == transport::neighbourhood) {
      MPI_Dist_graph_create_adjacent(plan.comm, count_, ranks, counts_.data(), count_, ranks, counts_.data(),
                                     MPI_INFO_NULL, 0, &comm_);
    } else {
      MPI_Comm_dup(plan.comm, &comm_);
    }
    for (int i = 0; i < count_ && kind == transport::persistent; ++i) {
      MPI_Recv_init(received_ + starts_[i], plan.each, MPI_DOUBLE, ranks[i], 0, comm_, &requests_[i]);
      MPI_Send_init(sent_ + starts_[i], plan.each, MPI_DOUBLE, ranks[i], 0, comm_, &requests_[count_ + i]);
    }
  }
  by_hand(const by_hand&) = delete;
  by_hand& operator=(const by_hand&) = delete;
  ~by_hand() {
    for (MPI_Request& request : requests_) {
      if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
    }
    MPI_Comm_free(&comm_);
  }

  void exchange(double* owned) {
    const std::vector<int>& ranks = plan_.neighbours;
    if (kind_ == transport::persistent && count_ != 0) MPI_Startall(count_, requests_.data());
    for (int i = 0; i < count_ && kind_ == transport::plain; ++i) {
      MPI_Irecv(received_ + starts_[i], plan_.each, MPI_DOUBLE, ranks[i], 0, comm_, &requests_[i]);
    }
    for (int i = 0; i < count_; ++i) {
      pack(accumulates_ ? ghosts_ : owned, accumulates_ ? plan_.places : plan_.shared, starts_[i]);
      if (kind_ == transport::persistent) MPI_Start(&requests_[count_ + i]);
      if (kind_ != transport::plain) continue;
      MPI_Isend(sent_ + starts_[i], plan_.each, MPI_DOUBLE, ranks[i], 0, comm_, &requests_[count_ + i]);
    }
    if (kind_ == transport::neighbourhood) {
      MPI_Neighbor_alltoallv(sent_, counts_.data(), starts_.data(), MPI_DOUBLE, received_, counts_.data(),
                             starts_.data(), MPI_DOUBLE, comm_);
    } else {
      MPI_Waitall(2 * count_, requests_.data(), MPI_STATUSES_IGNORE);
    }
    unpack(owned);
  }

 private:
  void pack(const double* array, const std::vector<int>& entries, int start) {
    if (entries.empty()) return;
    const int end = start + plan_.each;
#pragma GCC unroll 4
    for (int k = start; k < end; ++k) sent_[k] = array[entries[k]];
  }

  void unpack(double* owned) const {
    const std::vector<int>& entries = accumulates_ ? plan_.shared : plan_.places;
    const std::size_t count = entries.size();
    if (accumulates_) {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < count; ++k) owned[entries[k]] += received_[k];
    } else {
#pragma GCC unroll 4
      for (std::size_t k = 0; k < count; ++k) ghosts_[entries[k]] = received_[k];
    }
  }

  const ghost_plan& plan_;
  double* ghosts_;
  bool accumulates_;
  transport kind_;
  int count_;
  std::vector<double> packed_owned_;
  std::vector<double> packed_ghosts_;
  std::vector<int> counts_;  // Never empty, as MPI takes no null array.
  std::vector<int> starts_;
  std::vector<MPI_Request> requests_;
  double* sent_;
  double* received_;
  MPI_Comm comm_ = MPI_COMM_NULL;
};

#ifdef HERALD_HAVE_PETSC
class star_forest {
 public:
  explicit star_forest(const ghost_plan& plan) : owned_count_{plan.owned_count}, roots_(plan.owners.size()) {
    for (std::size_t i = 0; i < roots_.size(); ++i) roots_[i] = {plan.owners[i], plan.indices[i]};
    require(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
    require(PetscInitializeNoArguments());
    require(PetscSFCreate(plan.comm, &forest_));
    require(PetscSFSetFromOptions(forest_));
    set_up();
  }
  star_forest(const star_forest&) = delete;
  star_forest& operator=(const star_forest&) = delete;
  ~star_forest() {
    PetscSFDestroy(&forest_);
    PetscFinalize();
  }

  /// Forgets the graph, and discovers it again.
  void set_up() {
    require(PetscSFSetGraph(forest_, owned_count_, static_cast<PetscInt>(roots_.size()), nullptr,
                            PETSC_COPY_VALUES, roots_.data(), PETSC_COPY_VALUES));
    require(PetscSFSetUp(forest_));
  }

  void exchange(double* owned, double* ghosts, bool accumulates) const {
    if (accumulates) {
      require(PetscSFReduceBegin(forest_, MPI_DOUBLE, ghosts, owned, MPI_SUM));
      require(PetscSFReduceEnd(forest_, MPI_DOUBLE, ghosts, owned, MPI_SUM));
    } else {
      require(PetscSFBcastBegin(forest_, MPI_DOUBLE, owned, ghosts, MPI_REPLACE));
      require(PetscSFBcastEnd(forest_, MPI_DOUBLE, owned, ghosts, MPI_REPLACE));
    }
  }

 private:
  static void require(PetscErrorCode code) {
    if (code != 0) throw std::runtime_error{"PetscSF failed with code " + std::to_string(code)};
  }

  PetscInt owned_count_;
  std::vector<PetscSFNode> roots_;
  PetscSF forest_ = nullptr;
};
#endif

}  // namespace

std::vector<ghost_peer> ghost_peers(const ghost_plan& plan, double* ghosts, bool accumulates) {
  const auto written_with = [&](transport kind) -> ghost_exchange {
    return [peer = std::make_shared<by_hand>(plan, ghosts, accumulates, kind)](double* owned) {
      peer->exchange(owned);
    };
  };
  std::vector<ghost_peer> peers{{"plain sends", written_with(transport::plain)},
                                {"persistent requests", written_with(transport::persistent)},
                                {"MPI_Neighbor_alltoallv", written_with(transport::neighbourhood)},
                                {"PetscSF"}};
#ifdef HERALD_HAVE_PETSC
  peers.back().exchange = [forest = std::make_shared<star_forest>(plan), ghosts, accumulates](double* owned) {
    forest->exchange(owned, ghosts, accumulates);
  };
#endif
  return peers;
}

ghost_exchange set_up_star_forest_and_update([[maybe_unused]] const ghost_plan& plan,
                                             [[maybe_unused]] double* ghosts) {
#ifdef HERALD_HAVE_PETSC
  return [forest = std::make_shared<star_forest>(plan), ghosts](double* owned) {
    forest->set_up();
    forest->exchange(owned, ghosts, false);
  };
#else
  return {};
#endif
}

}  // namespace herald::bench::layers
