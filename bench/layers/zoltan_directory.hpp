#pragma once

#ifdef HERALD_HAVE_ZOLTAN

#include <zoltan_dd.h>

#include <cstdint>
#include <span>
#include <vector>

namespace herald::bench::layers {

/// Zoltan's directory, with an int for each id. Its table gets a bucket for each entry.
class zoltan_directory {
 public:
  zoltan_directory(MPI_Comm comm, std::size_t entries) {
    // Zoltan's ids are 32 or 64 bits, as it was configured.
    constexpr int id_words = sizeof(std::uint64_t) / sizeof(ZOLTAN_ID_TYPE);
    Zoltan_DD_Create(&handle_, comm, id_words, 0, 0, static_cast<int>(entries), 0);
  }
  zoltan_directory(const zoltan_directory&) = delete;
  zoltan_directory& operator=(const zoltan_directory&) = delete;
  ~zoltan_directory() { Zoltan_DD_Destroy(&handle_); }

  using id_list = std::span<const std::uint64_t>;

  void update(id_list ids, std::span<const int> values) {
    Zoltan_DD_Update(handle_, words(ids), nullptr, nullptr, const_cast<int*>(values.data()), count(ids));
  }
  void insert(id_list ids, std::span<const int> values) { update(ids, values); }
  void erase(id_list ids) { Zoltan_DD_Remove(handle_, words(ids), count(ids)); }
  void find(id_list ids, std::vector<int>& values) {
    values.resize(ids.size());
    Zoltan_DD_Find(handle_, words(ids), nullptr, nullptr, values.data(), count(ids), nullptr);
  }

 private:
  static ZOLTAN_ID_PTR words(id_list ids) {
    return reinterpret_cast<ZOLTAN_ID_PTR>(const_cast<std::uint64_t*>(ids.data()));
  }
  static int count(id_list ids) { return static_cast<int>(ids.size()); }

  Zoltan_DD_Directory* handle_ = nullptr;
};

}  // namespace herald::bench::layers

#endif
