#!/usr/bin/env bash
# Compiles each block of C in README.md and docs/ with the given compiler.
#
# A block that defines functions is a file of its own. Any other is the body of a function, whose parameters come
# from a comment above the block that readers do not see:  <!-- given: epi_world *world, epi_body trunk -->
set -euo pipefail
cd "$(dirname "$0")/../.."
shopt -s nullglob
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The blocks of api.md are the headers themselves.
awk -v folder="$scratch" '
    FILENAME == "docs/api.md" { next }
    /^<!-- given: .* -->$/ { given = substr($0, 13, length($0) - 16) }
    /^```c$/ { inside = 1; whole = 0; code = "#line " (FNR + 1) " \"" FILENAME "\"\n"; next }
    inside && /^```$/ {
        file = folder "/" (++blocks) ".c"
        print (whole ? code : "void block(" (given == "" ? "void" : given) ")\n{\n" code "}") >file
        close(file)
        inside = 0; given = ""
    }
    inside { code = code $0 "\n"; whole = whole || /^\{$/ }' README*.md docs/*.md

blocks=("$scratch"/*.c)
"$1" -std=c17 -fsyntax-only -Wall -Wextra -Werror -Wno-unused -Wno-unused-parameter -Iinclude \
    -include epiphyte/cover.h -include epiphyte/gl.h -include epiphyte/level.h -include stdio.h -include stdlib.h -include string.h "${blocks[@]}"
echo "Compiled ${#blocks[@]} blocks"
