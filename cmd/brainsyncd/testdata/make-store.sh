#!/bin/sh
# Makes the archive that TestFormat1StillOpens reads: a home with one project, its
# data folder and its export. A new format gets a new archive; the old ones stay.
# Usage: unshare -Urm sh make-store.sh > formatN.tar.gz, with brainsyncd in PATH.
set -eu
exec 3>&1 >&2
mount -t tmpfs none /mnt # so that the store holds no real path
unset XDG_CONFIG_HOME XDG_DATA_HOME CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME
export HOME=/mnt/fixture TZ=UTC GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=dev GIT_AUTHOR_EMAIL=dev@example.com GIT_COMMITTER_NAME=dev GIT_COMMITTER_EMAIL=dev@example.com
sessions=$HOME/.claude/projects/-mnt-fixture-app
mkdir -p "$HOME/app" "$HOME/vault/daily" "$sessions"
cd "$HOME/app"
git init -q -b main --template=
echo '- [ ] Add an export' > TODO.md
git add -A
git commit -qm 'Start'
printf '# Agent Work Log - Session 2025-10-26-09:05\n\n## Current Repository State\n- **Last Commit**: Add retries\n' > .cortex_log.md

n=0
line() {
	n=$((n + 1))
	printf '{"type":"%s","uuid":"u%d","sessionId":"s1","cwd":"%s","gitBranch":"main","timestamp":"%s","message":{"role":"%s","content":%s}}\n' \
		"$1" $n "$PWD" "$(date +%FT%TZ)" "$1" "$2" >> "$sessions/s1.jsonl"
}
call() { # tool, input, failed, output
	line assistant '[{"type":"tool_use","id":"t'$((n + 1))'","name":"'"$1"'","input":'"$2"'}]'
	line user '[{"type":"tool_result","tool_use_id":"t'$n'","is_error":'"$3"',"content":"'"$4"'"}]'
}
line user '"Add the tide tables to the report"'
call Bash '{"command":"python report.py"}' true 'Exit code 127\nbash: python: command not found'
call Bash '{"command":"python3 report.py"}' false ok
call Edit '{"file_path":"/mnt/fixture/app/report.py"}' false ok
call Read '{"file_path":"/mnt/fixture/app/tides.py"}' true 'File does not exist.'
call TodoWrite '{"todos":[{"content":"Draw the chart","status":"in_progress"}]}' false ok
call Skill '{"skill":"review"}' false ok

brainsyncd config set second_brain_path "$HOME/vault"
brainsyncd add
git switch -qc tides
echo 'print("tides")' > report.py
brainsyncd add
git add report.py
git commit -qm 'feat: add tide tables' -m 'They come from the harbour feed.'
for i in $(seq 15); do brainsyncd record api_call 'fetch tides' --metadata "{\"page\":$i}"; done
brainsyncd analyze
brainsyncd skills generate
brainsyncd skills dismiss api-optimizer
brainsyncd note fact 'Tides are semi-diurnal: 潮汐'
brainsyncd note fact 'A note to be forgotten'
brainsyncd forget --yes --text 'to be forgotten'
brainsyncd sync
brainsyncd note decision 'Use SQLite' --why 'one file to back up'
brainsyncd search harbour
brainsyncd export > "$HOME/export.jsonl"
tar -C "$HOME" --owner=0 --group=0 --numeric-owner -cz app export.jsonl .local >&3
