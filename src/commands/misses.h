#pragma once

#include "commands/spec.h"
#include "events/notifier.h"
#include "store/edit.h"

namespace scoria::commands {

// Has "keymiss" announced, when `edit` commits, for each absent key that a command is about to
// read. `keys` are all of the command's keys.
void ReportMisses(events::Notifier& notifier, store::Edit& edit, const CommandSpec& spec,
                  Names keys);

}  // namespace scoria::commands
