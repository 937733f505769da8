#!/bin/sh
# Runs brainsyncd for the plugin, which cannot know where it is installed.

# With the same hook in the user's settings, it would run twice.
if [ "$1" = hook ] && grep -qs 'brainsyncd[^ @:]* hook claude' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
	exit 0
fi

# An agent started from the desktop may have a short PATH.
PATH="$PATH:${GOBIN:-$HOME/go/bin}:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin:${XDG_DATA_HOME:-$HOME/.local/share}/brainsyncd/bin"
if command -v brainsyncd >/dev/null; then
	exec brainsyncd "$@"
fi

[ "$1" = hook ] && exit 0
echo "The brainsyncd program is not installed, or not on PATH." >&2
exit 1
