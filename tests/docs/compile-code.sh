#!/usr/bin/env bash
# Compiles each block of C in README.md and docs/ with the given compiler.
#
# A block that defines functions is a file of its own. Any other is the body of a function, whose parameters come
# from a comment above the block that readers do not see:  <!-- given: epi_world *world, epi_body trunk -->
# A block under  <!-- from: examples/game.c -->  is not compiled, but must be in that file.
set -euo pipefail
cd "$(dirname "$0")/../.."
shopt -s nullglob
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The blocks of api.md are the headers themselves.
awk -v folder="$scratch" '
    FILENAME == "docs/api.md" { next }
    /^<!-- given: .* -->$/ { given = substr($0, 13, length($0) - 16) }
    /^<!-- from: .* -->$/ { source = ""; while ((getline line <$3) > 0) source = source line "\n"; close($3) }
    /^```c$/ { inside = 1; whole = 0; code = "#line " (FNR + 1) " \"" FILENAME "\"\n"; next }
    inside && /^```$/ && source != "" {
        if (!index(source, substr(code, index(code, "\n") + 1))) {
            print FILENAME ":" FNR ": the block that ends here is not in the file that it is from" >"/dev/stderr"
            exit 1
        }
        inside = 0; source = ""
    }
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
