# Runs the service under a real `systemd --user`. It must be started in a scratch
# folder by `unshare -Urmpfn --mount-proc --kill-child sh`: the namespaces and the
# two mounts keep systemd away from the host's sockets, processes and cgroups.
set -eu
[ $$ = 1 ] || { echo "not in a namespace of its own"; exit 1; }
mount -t tmpfs none /run || exit 77
mount -t tmpfs none /sys/fs/cgroup || exit 77
export HOME="$PWD/home" XDG_RUNTIME_DIR=/run/user
export SYSTEMD_UNIT_PATH="$HOME/.config/systemd/user:$PWD/units"
export SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none
mkdir -p /run/systemd/system /run/user units "$HOME/.config/systemd/user"
(cd /usr/lib/systemd/user && cp default.target basic.target exit.target shutdown.target systemd-exit.service app.slice "$OLDPWD/units")

fail() { echo "FAILED: $*"; cat systemd.log; exit 1; }
await() {
	for _ in $(seq 600); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.1
	done
	fail "gave up waiting for: $*"
}
# says PATTERN ARGUMENT... runs brainsyncd, whose output must match.
says() {
	pattern=$1
	shift
	echo "> brainsyncd $*"
	brainsyncd "$@" >out 2>&1 || true
	cat out
	grep -q -- "$pattern" out || fail "expected $pattern"
}
pid() { brainsyncd status --json | sed -n 's/.*"pid":\([0-9]*\).*/\1/p'; }
served() { [ "$(pid)" = "$(systemctl --user show --value -p MainPID brainsyncd)" ]; }
none_runs() { ! grep -qsx brainsyncd /proc/[0-9]*/comm; }
login() {
	for group in . init.scope app.slice app.slice/brainsyncd.service; do
		mkdir -p /sys/fs/cgroup/systemd/$group
		ln -sf /dev/null /sys/fs/cgroup/systemd/$group/cgroup.procs
	done
	# The manager has neither the shell's PATH nor its folder variables.
	env -u XDG_DATA_HOME PATH=/usr/bin:/bin CODEX_HOME=/stale /lib/systemd/systemd --user --log-target=console >>systemd.log 2>&1 &
	manager=$!
	await systemctl --user is-active default.target
}

says "no systemd user manager answers" install
login
says "not installed" start

# A daemon in a terminal gives way to the service.
export XDG_DATA_HOME="$HOME/my %h data"
export PATH="$PATH:/opt/my tools/100%/\$HOME/\"it's\"/{{x}}\\"
brainsyncd run >/dev/null &
await test -S "$XDG_DATA_HOME/brainsyncd/daemon.sock"
says "^Installed" install
served || fail "the daemon is not the service's"
tr '\0' '\n' <"/proc/$(pid)/environ" >environment
grep -qxF "PATH=$PATH" environment || fail "PATH was altered: $(cat environment)"
! grep CODEX_HOME environment || fail "the manager's variable got through"
[ "$(readlink "/proc/$(pid)/exe")" = "$XDG_DATA_HOME/brainsyncd/bin/brainsyncd" ] || fail "it runs a temporary binary"

before=$(pid)
says "already installed" install
says "already running" start
[ "$(pid)" = "$before" ] || fail "a second install restarted the daemon"
says "^ok  *service" doctor
(export CODEX_HOME=/elsewhere && says "^problem  *service: CODEX_HOME" doctor)

kill -KILL "$before"
await served
[ "$(pid)" != "$before" ] || fail "the kill missed"

says "^Stopped" stop
none_runs || fail "stop left a daemon"
says "^Started" start
says "^Restarted" restart
served || fail "restart left no daemon"

systemctl --user exit
wait $manager || true
await none_runs
login
await served

# Installing over the old unit, with a path that systemd refuses as a command.
export XDG_DATA_HOME="$HOME/o'\${b}\"rien"
says "^Installed" install
served || fail "the daemon is not the service's"
tr '\0' '\n' <"/proc/$(pid)/cmdline" | grep -qxF "$XDG_DATA_HOME/brainsyncd/bin/brainsyncd" || fail "its name was altered"

says "^Stopped the daemon and removed" uninstall
none_runs || fail "uninstall left a daemon"
left=$(find "$HOME/.config/systemd" "$XDG_DATA_HOME" -name 'brainsyncd*' ! -type d)
[ -z "$left" ] || fail "uninstall left $left"
says "not installed" uninstall
