#include "scoria/hyperloglogs.h"

#include "absl/container/inlined_vector.h"
#include "types/sketch.h"
#include "types/string_value.h"

namespace scoria {
namespace {

// What a pass over all registers costs, in the units of Edit::Charge().
constexpr size_t kPassWork = 100;

absl::Status Corrupted() {
  return absl::FailedPreconditionError("INVALIDOBJ Corrupted HLL object detected");
}

// Runs `use` on the key's HyperLogLog, or on an empty one if it is missing.
absl::Status WithSketch(Edit& edit, std::string_view key,
                        absl::FunctionRef<bool(StringValue&, Sketch&)> use) {
  SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
  if (value.exists() && !Sketch::Recognizes(value.Read(0, Sketch::kMarkSize), value.size())) {
    return absl::FailedPreconditionError("WRONGTYPE Key is not a valid HyperLogLog string value.");
  }
  std::string scratch;
  Sketch sketch(value.exists() ? value.View(scratch) : Sketch::Empty());
  return use(value, sketch) ? absl::OkStatus() : Corrupted();
}

struct Union {
  Sketch::Registers registers = {};
  bool any_dense = false;

  absl::Status Add(Edit& edit, Names keys) {
    for (const std::string_view key : keys) {
      edit.Charge(kPassWork);
      SCORIA_RETURN_IF_ERROR(WithSketch(edit, key, [&](StringValue&, Sketch& sketch) {
        any_dense = any_dense || sketch.dense();
        return sketch.MergeInto(registers);
      }));
    }
    return absl::OkStatus();
  }
};

}  // namespace

absl::StatusOr<bool> HyperLogLogs::PfAdd(std::string_view key, Names elements) {
  bool changed = false;
  SCORIA_RETURN_IF_ERROR(Write(context_, {key}, [&](Edit& edit) {
    return WithSketch(edit, key, [&](StringValue& value, Sketch& sketch) {
      for (const std::string_view element : elements) {
        edit.Charge(1 + (element.size() + (sketch.dense() ? 0 : sketch.bytes().size())) / 256);
        if (!sketch.Add(element)) return false;
      }
      changed = sketch.changed() || !value.exists();
      if (changed) {
        value.AssignSketch(sketch.bytes());
        value.entry().Notify(EventClass::kString, "pfadd");
      }
      return true;
    });
  }));
  return changed;
}

absl::StatusOr<uint64_t> HyperLogLogs::PfCount(Names keys) {
  return Read(context_, keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    if (keys.size() != 1) {
      Union all;
      SCORIA_RETURN_IF_ERROR(all.Add(edit, keys));
      return Sketch::Estimate(all.registers);
    }
    std::optional<uint64_t> count;
    SCORIA_RETURN_IF_ERROR(WithSketch(edit, keys[0], [&](StringValue& value, Sketch& sketch) {
      count = value.exists() ? sketch.Count() : 0;
      // Like all tidying by a read, this is dropped if it cannot be written.
      if (sketch.changed()) {
        value.AssignSketch(sketch.bytes());
        value.entry().Notify(EventClass::kSilent, "pfcount");
      }
      return count.has_value();
    }));
    return count.value_or(0);
  });
}

absl::Status HyperLogLogs::PfMerge(std::string_view destination, Names sources) {
  absl::InlinedVector<std::string_view, 16> keys = {destination};
  keys.insert(keys.end(), sources.begin(), sources.end());
  return Write(context_, keys, [&](Edit& edit) {
    Union all;
    SCORIA_RETURN_IF_ERROR(all.Add(edit, keys));
    return WithSketch(edit, destination, [&](StringValue& value, Sketch& sketch) {
      if (!sketch.RaiseTo(all.registers, all.any_dense)) return false;
      value.AssignSketch(sketch.bytes());
      value.entry().Notify(EventClass::kString, "pfadd");
      return true;
    });
  });
}

}  // namespace scoria
