// The cmsgpack and struct modules of scripts. Each script catches the errors that bad input may
// cause, so it fails only for a fault.

#include "fuzz/targets.h"
#include "support/db_fixture.h"

namespace scoria::fuzz {
namespace {

Value Eval(std::string_view script, std::string_view input = {}) {
  static Db& db = EmptyDb();
  return test::Must(db.Execute({"EVAL", script, "0", input}));
}

Inputs TextsOf(std::string_view script) {
  Inputs texts;
  for (const Value& item : Eval(script).items) texts.push_back(item.text);
  return texts;
}

Inputs MsgpackSeeds() {
  return TextsOf(R"(
    local pack = cmsgpack.pack
    return {pack(1, -1, 300, -70000, 2^40, 0.5, 0.1, true, false), pack(string.rep('x', 300)),
            pack({1, {2, {3, {}}}, 'a'}), pack({name = 'ann', [7] = {x = 1.5}}),
            pack({string.byte(string.rep('y', 20), 1, 20)})})");
}

void RunMsgpack(std::string_view input) {
  Eval(R"(
    pcall(cmsgpack.unpack_one, ARGV[1], 1)
    pcall(cmsgpack.unpack_limit, ARGV[1], 2, #ARGV[1] % 5)
    local ok, value = pcall(cmsgpack.unpack, ARGV[1])
    if ok then pcall(cmsgpack.unpack, cmsgpack.pack(value)) end)",
       input);
}

// A format on a line, and then the bytes to unpack.
Inputs StructSeeds() {
  return TextsOf(R"(
    local function seed(format, ...) return format .. '\n' .. struct.pack(format, ...) end
    return {seed('>bBhHlL', -1, 2, -3, 4, -5, 6), seed('<!4 b i3 x I8 f d', 1, 2, 3, 0.5, 0.1),
            seed('s c3 Bc0', 'text', 'abc', 2, 'xy'), seed('!8 T i16', 1, -2)})");
}

void RunStruct(std::string_view input) {
  Eval(R"(
    local cut = string.find(ARGV[1], '\n', 1, true) or 0
    local format, bytes = string.sub(ARGV[1], 1, cut - 1), string.sub(ARGV[1], cut + 1)
    pcall(struct.size, format)
    pcall(struct.unpack, format, bytes, #format - 4)
    pcall(struct.pack, format, 1e300, -2^63, 0/0, bytes, -1)
    local values = {pcall(struct.unpack, format, bytes)}
    if values[1] then pcall(function() struct.pack(format, unpack(values, 2)) end) end)",
       input);
}

}  // namespace

const Target kMsgpack{"cmsgpack", MsgpackSeeds, RunMsgpack};
const Target kStruct{"struct", StructSeeds, RunStruct};

}  // namespace scoria::fuzz
