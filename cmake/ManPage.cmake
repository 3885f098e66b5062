# Writes the man page of `program` to `page`, from its --help, so that the two cannot disagree.
function(append_help)
  execute_process(COMMAND ${program} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\\" "\\e" text "${help}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "\n." "\n\\&." text "${text}")
  file(APPEND ${page} ".nf\n${text}\n.fi\n")
  set(help "${help}" PARENT_SCOPE)
endfunction()

file(WRITE ${page} ".TH SCORIA 1 \"\" \"scoria ${version}\"
.SH NAME
scoria \\- a persistent database with Redis's data types
.SH SYNOPSIS
")
append_help()

string(REGEX MATCHALL "\n  [a-z][a-z-]*" subcommands "${help}")
list(TRANSFORM subcommands STRIP)
file(APPEND ${page} ".SH SUBCOMMANDS\n")
foreach(subcommand IN LISTS subcommands)
  file(APPEND ${page} ".SS scoria ${subcommand}\n")
  append_help(${subcommand})
endforeach()

file(APPEND ${page} ".SH SEE ALSO
.BR redis\\-cli (1),
and the manual in
.I share/doc/scoria
under the prefix that scoria is installed in.
")
