! The module that programs use. Fortran has no templates, so the calls that take values are included once
! for each type, in a module of its own. Generic names that come from several modules merge.

module herald_untyped
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use herald_arrays
  use herald_directories
  use herald_errors
  use herald_halos
  use herald_inboxes
  use herald_notifiers
  use herald_routes
end module

module herald_int8_calls
  use herald_untyped
#define ELEMENT integer(int8)
#define ELEMENT_CODE of_int8
#include "typed_calls.inc"
end module

module herald_int16_calls
  use herald_untyped
#define ELEMENT integer(int16)
#define ELEMENT_CODE of_int16
#include "typed_calls.inc"
end module

module herald_int32_calls
  use herald_untyped
#define ELEMENT integer(int32)
#define ELEMENT_CODE of_int32
#include "typed_calls.inc"
end module

module herald_int64_calls
  use herald_untyped
#define ELEMENT integer(int64)
#define ELEMENT_CODE of_int64
#include "typed_calls.inc"
end module

module herald_real32_calls
  use herald_untyped
#define ELEMENT real(real32)
#define ELEMENT_CODE of_real32
#include "typed_calls.inc"
end module

module herald_real64_calls
  use herald_untyped
#define ELEMENT real(real64)
#define ELEMENT_CODE of_real64
#include "typed_calls.inc"
end module

module herald_complex32_calls
  use herald_untyped
#define ELEMENT complex(real32)
#define ELEMENT_CODE of_complex32
#include "typed_calls.inc"
end module

module herald_complex64_calls
  use herald_untyped
#define ELEMENT complex(real64)
#define ELEMENT_CODE of_complex64
#include "typed_calls.inc"
end module

module herald
  use herald_int8_calls
  use herald_int16_calls
  use herald_int32_calls
  use herald_int64_calls
  use herald_real32_calls
  use herald_real64_calls
  use herald_complex32_calls
  use herald_complex64_calls
  use herald_directories, only: herald_directory, herald_destroy, herald_directory_erase, &
                                herald_directory_local_size
  use herald_errors, only: HERALD_OK, HERALD_BAD_INPUT, HERALD_NO_MEMORY, HERALD_FAILED, herald_error_message
  use herald_halos, only: herald_halo, herald_halo_request, HERALD_SUM, HERALD_PRODUCT, HERALD_MIN, HERALD_MAX, &
                          herald_halo_create, herald_halo_from_ids, herald_destroy, herald_halo_test, &
                          herald_halo_wait, herald_halo_receivers, herald_halo_senders
  use herald_inboxes, only: herald_inbox, herald_destroy
  use herald_notifiers, only: herald_notifier, herald_create, herald_destroy, herald_description, herald_notify
  use herald_routes, only: herald_route, HERALD_DROP, herald_route_create, herald_destroy, herald_route_size, &
                           herald_route_arrivals, herald_route_receivers, herald_route_senders, &
                           herald_route_arrival_offsets
end module
