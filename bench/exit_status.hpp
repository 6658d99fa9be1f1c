#pragma once

namespace herald::bench {

enum exit_status { success = 0, mismatch = 1, bad_input = 2 };

}  // namespace herald::bench
