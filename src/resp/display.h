#pragma once

#include <ostream>

#include "scoria/value.h"

// A RESP2 reply as redis-cli prints it, with the last line break.
namespace scoria::resp {

// On a terminal: quoted, with types named and items numbered.
void Display(std::ostream& out, const Value& value);
// In a pipe: bare bytes, an item to a line.
void DisplayRaw(std::ostream& out, const Value& value);

}  // namespace scoria::resp
