#include <herald/c/notifier.h>

#include "bindings/c/arguments.hpp"

#include <new>
#include <string>
#include <vector>

using namespace herald::bindings;

struct herald_rank_list {
  std::vector<int>& ranks;
  bool incomplete = false;
};

namespace {

template <class Make>
herald_status create_notifier(MPI_Comm comm, herald_notifier** notifier, Make make) {
  return collective_call("notifier", [&] {
    if (notifier == nullptr) herald::detail::refuse_notifier(comm, "the place for the notifier is null");
    *notifier = nullptr;
    *notifier = new herald_notifier{make()};
  });
}

template <class Create>
herald_status create_from_fortran(MPI_Fint handle, herald_notifier** notifier, Create create) {
  if (notifier != nullptr) *notifier = nullptr;
  MPI_Comm comm = MPI_COMM_NULL;
  const herald_status status = local_call([&] { comm = from_fortran(handle); });
  return status == HERALD_OK ? create(comm) : status;
}

}  // namespace

herald_status herald_create(MPI_Comm comm, const char* algorithm, herald_notifier** notifier) {
  return create_notifier(comm, notifier,
                         [=] { return notifier_named(comm, algorithm != nullptr ? algorithm : "auto"); });
}

herald_status herald_default_notifier(MPI_Comm comm, herald_notifier** notifier) {
  if (notifier != nullptr) *notifier = nullptr;
  return collective_call("notifier", [&] {
    const herald::notifier& found = herald::default_notifier(comm);  // After the first time, this is local.
    herald_notifier*& place = required(notifier, "the place for the notifier");
    place = new herald_notifier{found};
  });
}

herald_status herald_create_superset(MPI_Comm comm, herald_superset_callback callback, void* context,
                                     int trusted, herald_notifier** notifier) {
  const auto adapter = [=](std::span<const int> receivers, std::vector<int>& extra_receivers,
                           std::vector<int>& senders) {
    herald_rank_list extra{extra_receivers};
    herald_rank_list possible{senders};
    const int status = callback(context, receivers.data(), receivers.size(), &extra, &possible);
    if (status != 0) throw herald::error{"it returned " + std::to_string(status)};
    if (extra.incomplete || possible.incomplete) throw std::bad_alloc{};
  };
  return create_notifier(comm, notifier, [&] {
    const herald::superset_callback claims = callback != nullptr ? adapter : herald::superset_callback{};
    return herald::notifier{comm, herald::algo::superset{claims, trusted != 0}};
  });
}

herald_status herald_create_f(MPI_Fint comm, const char* algorithm, herald_notifier** notifier) {
  return create_from_fortran(comm, notifier,
                             [=](MPI_Comm c) { return herald_create(c, algorithm, notifier); });
}

herald_status herald_default_notifier_f(MPI_Fint comm, herald_notifier** notifier) {
  return create_from_fortran(comm, notifier,
                             [=](MPI_Comm c) { return herald_default_notifier(c, notifier); });
}

herald_status herald_create_superset_f(MPI_Fint comm, herald_superset_callback callback, void* context,
                                       int trusted, herald_notifier** notifier) {
  return create_from_fortran(comm, notifier, [=](MPI_Comm c) {
    return herald_create_superset(c, callback, context, trusted, notifier);
  });
}

herald_status herald_rank_list_add(herald_rank_list* list, int rank) {
  const herald_status status = local_call([&] { required(list, "the rank list").ranks.push_back(rank); });
  if (status != HERALD_OK && list != nullptr) list->incomplete = true;
  return status;
}

void herald_destroy(herald_notifier** notifier) { destroy(notifier); }

const char* herald_description(herald_notifier* notifier) {
  const herald_status status =
      local_call([&] { notifier->description = notifier_of(notifier).description(); });
  return status == HERALD_OK ? notifier->description.c_str() : "";
}

const char* herald_algorithm_name(size_t index) {
  const char* name = nullptr;
  local_call([&] {
    static const std::vector<std::string> names = herald::algorithm_names();
    if (index < names.size()) name = names[index].c_str();
  });
  return name;
}
