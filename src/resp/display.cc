#include "resp/display.h"

#include <iomanip>

#include "util/text.h"

namespace scoria::resp {
namespace {

using Kind = Value::Kind;

// `indent` goes before each line but the first.
void DisplayNested(std::ostream& out, const Value& value, size_t indent) {
  switch (value.kind) {
    case Kind::kNull:
      out << "(nil)\n";
      return;
    case Kind::kError:
      out << "(error) " << value.text << '\n';
      return;
    case Kind::kInteger:
      out << "(integer) " << value.integer << '\n';
      return;
    case Kind::kString:
      out << Quoted(value.text) << '\n';
      return;
    case Kind::kArray:
      break;
    default:
      out << value.text << '\n';
      return;
  }
  if (value.items.empty()) out << "(empty array)\n";
  const size_t digits = Cat(value.items.size()).size();
  for (size_t i = 0; i < value.items.size(); ++i) {
    out << std::setw(static_cast<int>(i == 0 ? digits : indent + digits)) << i + 1 << ") ";
    DisplayNested(out, value.items[i], indent + digits + 2);
  }
}

}  // namespace

void Display(std::ostream& out, const Value& value) { DisplayNested(out, value, 0); }

void DisplayRaw(std::ostream& out, const Value& value) {
  for (const Value& item : value.items) DisplayRaw(out, item);
  if (value.kind == Kind::kInteger) out << value.integer;
  if (value.items.empty()) out << value.text << (value.kind == Kind::kError ? "\n\n" : "\n");
}

}  // namespace scoria::resp
