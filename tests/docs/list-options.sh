#!/usr/bin/env bash
# Checks that docs/command-line.md names every command and option that the given program's --help does.
set -euo pipefail
page=$(dirname "$0")/../../docs/command-line.md

status=0
for command in $("$1" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'); do
    for word in "epiphyte $command" $("$1" "$command" --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'); do
        if ! grep -qE -- "${word}[^a-z-]" "$page"; then
            echo "docs/command-line.md lacks $word, of $command" >&2
            status=1
        fi
    done
done
exit $status
