#pragma once

// Collective operations on a notifier; docs/collectives.md is their manual.
//
// Buffers are contiguous ranges that the caller sized, and `in` may be or overlap `out`. Bad input on one
// rank, or a root or length that differs between ranks, throws `herald::error` on all before anything is
// written.

#include <herald/collectives/movement.hpp>
#include <herald/collectives/reductions.hpp>
#include <herald/collectives/variable.hpp>
