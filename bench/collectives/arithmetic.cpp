#include "collectives/arithmetic.hpp"

#include <herald/collectives.hpp>

#include <array>
#include <utility>

namespace herald::bench {
namespace {

struct triple {
  double sum, max, min;
  bool operator==(const triple&) const = default;
};

struct sum_max_min {
  triple operator()(const triple& a, const triple& b) const {
    return {a.sum + b.sum, std::max(a.max, b.max), std::min(a.min, b.min)};
  }
};

struct product {
  template <class T>
  auto operator()(T a, T b) const {
    // Short unsigned types would be multiplied as int, which may overflow.
    using wide = std::conditional_t<std::is_unsigned_v<T>, std::common_type_t<T, unsigned>, T>;
    return static_cast<wide>(a) * static_cast<wide>(b);
  }
};

struct minimum {
  template <class T>
  T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

struct maximum {
  template <class T>
  T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

template <class T, class Op>
T element_from(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, triple>) {
    return {element_from<double, std::plus<>>(bits), element_from<double, maximum>(bits >> 8),
            element_from<double, minimum>(bits >> 16)};
  } else if constexpr (std::is_same_v<Op, std::plus<>>) {
    return static_cast<T>(static_cast<int>(bits % 3) - (std::is_signed_v<T> ? 1 : 0));
  } else if constexpr (std::is_same_v<Op, product>) {
    return static_cast<T>(bits % 4 != 0 ? 1 : std::is_signed_v<T> ? -1 : 3);
  } else if constexpr (std::is_same_v<Op, std::logical_and<>>) {
    return static_cast<T>(bits % 8 != 0);
  } else if constexpr (std::is_same_v<Op, std::logical_or<>>) {
    return static_cast<T>(bits % 8 == 0);
  } else {
    return static_cast<T>(bits % 128);
  }
}

template <class T, class Op>
void call_herald(reduction kind, notifier& n, const site& at) {
  const std::span in{reinterpret_cast<const T*>(at.in.data()), at.in.size() / sizeof(T)};
  const std::span out{reinterpret_cast<T*>(at.out.data()), at.out.size() / sizeof(T)};
  switch (kind) {
    case reduction::reduce:
      return reduce(n, in, out, Op{}, at.root);
    case reduction::allreduce:
      return allreduce(n, in, out, Op{});
    case reduction::scan:
      return scan(n, in, out, Op{});
    case reduction::exscan:
      return exscan(n, in, out, Op{});
    case reduction::scan_array:
      return scan_array(n, in, out, Op{});
    case reduction::reduce_array:
      if (const std::optional<T> total = reduce_array(n, in, Op{})) out[0] = *total;
  }
}

template <class T>
bool equal(const std::byte* a, const std::byte* b) {
  return *reinterpret_cast<const T*>(a) == *reinterpret_cast<const T*>(b);
}

template <class T, class Op>
arithmetic arithmetic_of(MPI_Datatype type, MPI_Op op) {
  const auto make = [](std::uint64_t bits, std::byte* element) {
    *reinterpret_cast<T*>(element) = element_from<T, Op>(bits);
  };
  const auto accumulate = [](std::byte* total, const std::byte* element) {
    T& value = *reinterpret_cast<T*>(total);
    value = static_cast<T>(Op{}(value, *reinterpret_cast<const T*>(element)));
  };
  return {sizeof(T), type, op, make, accumulate, equal<T>, call_herald<T, Op>};
}

template <class T>
std::optional<arithmetic> built_in(MPI_Datatype type, const std::string& name) {
  constexpr bool integral = std::is_integral_v<T>;
  if (name == "sum") return arithmetic_of<T, std::plus<>>(type, MPI_SUM);
  if (name == "product") return arithmetic_of<T, product>(type, MPI_PROD);
  if (name == "min") return arithmetic_of<T, minimum>(type, MPI_MIN);
  if (name == "max") return arithmetic_of<T, maximum>(type, MPI_MAX);
  if (name == "logical-and")
    return arithmetic_of<T, std::logical_and<>>(type, integral ? MPI_LAND : MPI_OP_NULL);
  if (name == "logical-or")
    return arithmetic_of<T, std::logical_or<>>(type, integral ? MPI_LOR : MPI_OP_NULL);
  if constexpr (integral) {
    if (name == "and") return arithmetic_of<T, std::bit_and<>>(type, MPI_BAND);
    if (name == "or") return arithmetic_of<T, std::bit_or<>>(type, MPI_BOR);
    if (name == "xor") return arithmetic_of<T, std::bit_xor<>>(type, MPI_BXOR);
  }
  return std::nullopt;
}

// The signature is MPI's. Its operation is declared commutative, which leaves MPI all its algorithms.
void combine_triples(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  const auto* left = static_cast<const triple*>(in);
  auto* right = static_cast<triple*>(inout);
  for (int i = 0, end = *count; i < end; ++i) right[i] = sum_max_min{}(left[i], right[i]);
}

std::optional<arithmetic> user_defined(MPI_Datatype part, const std::string& /*name*/) {
  static const arithmetic triples = [part] {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(3, part, &type);
    MPI_Type_commit(&type);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(combine_triples, 1, &op);
    return arithmetic_of<triple, sum_max_min>(type, op);
  }();
  return triples;
}

struct element_type {
  const char* name;
  MPI_Datatype mpi_type;
  std::optional<arithmetic> (*with)(MPI_Datatype, const std::string& operation);
};

std::array<element_type, 12> element_types() {
  return {{{"char", MPI_SIGNED_CHAR, built_in<signed char>},
           {"unsigned-char", MPI_UNSIGNED_CHAR, built_in<unsigned char>},
           {"short", MPI_SHORT, built_in<short>},
           {"unsigned-short", MPI_UNSIGNED_SHORT, built_in<unsigned short>},
           {"int", MPI_INT, built_in<int>},
           {"unsigned-int", MPI_UNSIGNED, built_in<unsigned>},
           {"long", MPI_LONG, built_in<long>},
           {"unsigned-long", MPI_UNSIGNED_LONG, built_in<unsigned long>},
           {"float", MPI_FLOAT, built_in<float>},
           {"double", MPI_DOUBLE, built_in<double>},
           {"long-double", MPI_LONG_DOUBLE, built_in<long double>},
           {"triple", MPI_DOUBLE, user_defined}}};
}

}  // namespace

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (const element_type& type : element_types()) names.emplace_back(type.name);
  return names;
}

std::vector<std::string> operation_names() {
  return {"sum", "product", "min", "max", "and", "or", "xor", "logical-and", "logical-or"};
}

std::optional<arithmetic> find_arithmetic(const std::string& type, const std::string& operation) {
  for (const element_type& known : element_types()) {
    if (type == known.name) return known.with(known.mpi_type, operation);
  }
  return std::nullopt;
}

}  // namespace herald::bench
