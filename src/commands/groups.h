#pragma once

#include "commands/spec.h"

// The rows of the command table. Each group is defined beside its handlers.
namespace scoria::commands {

CommandGroup ConnectionCommands();
CommandGroup TransactionCommands();
CommandGroup PubSubCommands();
CommandGroup KeyCommands();
CommandGroup ExpiryCommands();
CommandGroup DatabaseCommands();
CommandGroup StringCommands();
CommandGroup BitmapCommands();
CommandGroup HyperLogLogCommands();
CommandGroup ListCommands();
CommandGroup BlockingListCommands();
CommandGroup BlockingSortedSetCommands();
CommandGroup SortCommands();
CommandGroup HashCommands();
CommandGroup HashExpiryCommands();
CommandGroup SetCommands();
CommandGroup SortedSetCommands();
CommandGroup GeoCommands();
CommandGroup StreamEntryCommands();
CommandGroup StreamReadCommands();
CommandGroup StreamPendingCommands();
CommandGroup StreamGroupCommands();
CommandGroup StreamInfoCommands();
CommandGroup DumpCommands();
CommandGroup DurabilityCommands();
CommandGroup ScriptCommands();
CommandGroup ObjectCommands();
CommandGroup InspectionCommands();
CommandGroup FunctionCommands();

inline std::vector<CommandGroup> BuiltinGroups() {
  return {
      ConnectionCommands(),    TransactionCommands(),
      PubSubCommands(),        KeyCommands(),
      ObjectCommands(),        InspectionCommands(),
      ExpiryCommands(),        DatabaseCommands(),
      StringCommands(),        BitmapCommands(),
      HyperLogLogCommands(),   ListCommands(),
      BlockingListCommands(),  BlockingSortedSetCommands(),
      SortCommands(),          HashCommands(),
      HashExpiryCommands(),    SetCommands(),
      SortedSetCommands(),     GeoCommands(),
      StreamEntryCommands(),   StreamReadCommands(),
      StreamPendingCommands(), StreamGroupCommands(),
      StreamInfoCommands(),    DumpCommands(),
      DurabilityCommands(),    ScriptCommands(),
      FunctionCommands(),
  };
}

}  // namespace scoria::commands
