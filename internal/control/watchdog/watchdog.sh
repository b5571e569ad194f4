# Leads an agent's process group, and ends it when standard input does: when whowaits
# says so, or has died. Descriptors 3 and 4 hold the agent's input and output open until its family
# has been listed, since commands that it runs in groups of their own can be found
# only while it lives.
trap '' HUP INT TERM
read -r agent
read -r _
family=$(ps -A -o pid= -o ppid= -o pgid= | awk -v leader=$$ '
	{ parent[$1] = $2; if ($3 == leader && $1 != leader) found[$1] = 1 }
	END {
		do {
			more = 0
			for (pid in parent) if (!(pid in found) && (parent[pid] in found)) found[pid] = more = 1
		} while (more)
		for (pid in found) print pid
	}')
exec 3>&- 4<&-

# Waits up to two seconds for the given processes to end.
await() {
	tries=40
	for pid; do
		while [ $tries -gt 0 ] && kill -0 "$pid"; do
			sleep 0.05
			tries=$((tries - 1))
		done
	done
}
await $agent
kill -s TERM $family 0
await $agent $family
kill -s KILL $family 0
