#include <herald/version.hpp>

namespace herald {

const char* version() noexcept { return HERALD_VERSION; }

}  // namespace herald
