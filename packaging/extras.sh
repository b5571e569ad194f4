#!/bin/sh
# Writes what a release holds besides the program into packaging/extras. GoReleaser runs it.
set -eu
out=packaging/extras
mkdir -p $out/completions
for shell in bash zsh fish; do
	go run -trimpath ./cmd/whowaits completion $shell >$out/completions/whowaits.$shell
done

# The licences of all that is compiled in, on any system.
modules=$(for system in linux darwin windows; do
	GOOS=$system go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/whowaits || exit
done)
{
	echo "$modules" | sort -u | while read -r module dir; do
		printf '\n==== %s\n\n' "$module"
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort |
			while read -r file; do cat "$file"; done
	done
	printf '\n==== The prices of models, from %s\n\n' \
		"$(sed -n '1s/{"source":"\([^"]*\)","version":"\([^"]*\)","date":"\([^"]*\)".*/\1 \2 of \3/p' internal/history/cost/table.json)"
	cat internal/history/cost/table.LICENSE
	printf '\n==== The dashboard\n\n'
	cat web/dist/licenses.txt
} >$out/THIRD-PARTY.txt
