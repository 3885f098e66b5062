# For tools/matrix.sh, whose unoptimised builds would spend most of their time on these headers.
function(scoria_precompile)
  foreach(target scoria_objects scoria_server scoria_test_support scoria_fuzz_targets)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <atomic> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional>
      <map> <memory> <mutex> <random> <set> <shared_mutex> <thread> <variant>
      <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
      <absl/container/inlined_vector.h> <absl/status/statusor.h> <absl/strings/str_split.h>)
  endforeach()
endfunction()
cmake_language(DEFER CALL scoria_precompile)
