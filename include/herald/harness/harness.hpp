#pragma once

// Checks and times sparse exchanges, herald's or your own. docs/harness.md is the guide.

#include <herald/harness/candidates.hpp>
#include <herald/harness/contender.hpp>
#include <herald/harness/pattern.hpp>
#include <herald/harness/recording.hpp>
#include <herald/harness/results.hpp>
#include <herald/harness/run.hpp>
#include <herald/harness/timing.hpp>
