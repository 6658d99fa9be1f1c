#pragma once

// herald: sparse communication over MPI. Each rank knows whom it sends to; herald finds who sends to it.

#if __cplusplus < 202002L
#error "herald needs C++20, so compile with -std=c++20"
#else
// First, because compilers print the chain of includes above its messages.
#include <herald/sendable.hpp>

#include <herald/algorithm.hpp>
#include <herald/collectives.hpp>
#include <herald/directory.hpp>
#include <herald/error.hpp>
#include <herald/graph.hpp>
#include <herald/halo.hpp>
#include <herald/inbox.hpp>
#include <herald/message_queue.hpp>
#include <herald/notifier.hpp>
#include <herald/one_shot.hpp>
#include <herald/outbox.hpp>
#include <herald/pending.hpp>
#include <herald/request_reply.hpp>
#include <herald/route.hpp>
#include <herald/sections.hpp>
#include <herald/tuning.hpp>
#include <herald/version.hpp>
#endif
