#pragma once

// How to make each classic algorithm. `choice` is valid.

#include "algorithms/algorithm_base.hpp"

#include <memory>

namespace herald::detail {

using classic_maker = std::unique_ptr<classic_algorithm>(const group& ranks, const algorithm& choice);

classic_maker make_allgather, make_allgather_on_mpi;
classic_maker make_binary, make_nary;
classic_maker make_hub;
classic_maker make_pex, make_pex_on_mpi;
classic_maker make_pcx, make_pcx_on_mpi;
classic_maker make_rsx;
classic_maker make_nbx, make_nbx_on_mpi;
classic_maker make_ranges;
classic_maker make_superset;

}  // namespace herald::detail
