package redact

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Generalise removes secrets, and then what identifies a person or a machine:
// anyone's home folder becomes ~, and login names, e-mail addresses, hosts and
// account ids become <user>, <email>, <host> and <id>. It is for text that goes
// into a project's files or to another project. home is the user's own.
func Generalise(text, home string) string {
	text = String(text)
	logins := []string{filepath.Base(home)}
	for _, match := range homes().FindAllStringSubmatch(text, 8) {
		logins = append(logins, match[2])
	}
	text = Homes(text, home)
	for _, r := range rewrites() {
		if !strings.ContainsAny(text, r.needs) {
			continue
		}
		text = r.pattern.ReplaceAllStringFunc(text, func(match string) string {
			if r.keep != nil && r.keep.MatchString(match) {
				return match
			}
			return r.pattern.ReplaceAllString(match, r.with)
		})
	}
	for _, login := range logins {
		if len(login) > 2 && !strings.Contains(commonLogins, " "+strings.ToLower(login)+" ") {
			text = replaceWhole(text, login, "<user>")
		}
	}
	return text
}

// Homes writes anyone's home folder as ~. home is the user's own.
func Homes(text, home string) string {
	if len(home) > 1 {
		text = replaceWhole(text, home, "~")
	}
	if !strings.Contains(text, "/home/") && !strings.Contains(text, "Users") {
		return text
	}
	return homes().ReplaceAllString(text, "$1~")
}

// commonLogins name nobody, and are words that commands need, as in "npm run dev".
const commonLogins = " root dev user admin app node test build ubuntu debian runner vscode docker home work code git www" +
	" data shared developer deploy vagrant postgres linuxbrew claude codex gemini agent main mark max will "

var homes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w.~/>-]|file://|\s-[A-Za-z])(?:(?:(?:/mnt)?/[a-z]|/var|/usr)?/(?:home|Users)/|[A-Za-z]:[\\/]+Users[\\/]+)([\pL\d_][\pL\d_.@-]*)`)
})

// rewrite replaces the matches of pattern, except those that keep matches.
type rewrite struct {
	needs   string // a match holds one of these bytes
	pattern *regexp.Regexp
	with    string
	keep    *regexp.Regexp
}

var rewrites = sync.OnceValue(func() []rewrite {
	const digits = "0123456789"
	re := regexp.MustCompile
	// These are the same for everybody, and a fix often depends on them.
	public := re(`(?:^|[/@.])(?:localhost|127\.0\.0\.1|0\.0\.0\.0|github\.com|gitlab\.com|golang\.org|go\.dev|npmjs\.(?:org|com)|pypi\.org|crates\.io|docker\.io)$`)
	return []rewrite{
		{"/", re(`(^|[\s"'=:(])/root(/|$)`), "$1~$2", nil},
		{"-", re(`(^|[\s/])-(?:Users|home)-[A-Za-z0-9]+-`), "$1-home-", nil}, // Claude Code's folder names
		{"/", re(`(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T\b`), "$$TMPDIR", nil},
		{":", re(`\b([a-z][a-z0-9+]*://)(?:[^\s/@"']+@)?[A-Za-z0-9][\w.-]*\w`), "$1<host>", public},
		{"@", re(`\bgit@[A-Za-z][\w.-]*\w`), "git@<host>", public},
		{"@", re(`[\pL\d_.%+-]+@(?:[A-Za-z][\w-]*\.)+[A-Za-z]{2,}\b`), "<email>", re(`^git@`)},
		{"@", re(`\b((?:ssh|scp|sftp|rsync|mosh)\s(?:[^@|;&\n]*\s)?)[\w.-]+@[\w.-]+`), "$1<user>@<host>", re(`\sgit@`)},
		{"@", re(`[\w.-]+@(?:\d{1,3}\.){3}\d{1,3}\b`), "<user>@<host>", nil},
		{digits, re(`\b(?:\d{1,3}\.){3}\d{1,3}\b`), "<host>", public},
		// Endings that are also those of files (.sh, .py, .app, .local) cannot tell a host.
		{".", re(`\b(?:[a-z0-9][a-z0-9-]*\.)+(?:com|net|org|io|internal|corp|lan|intranet)(?:\.[a-z]{2})?\b`), "<host>", public},
		{" =", re(`((?:resolve host:?|resolve hostname|connect to host|ENOTFOUND|EAI_AGAIN|tcp: lookup|--host(?:name)?)[ =])[A-Za-z][\w.-]*\w`), "$1<host>", re(`[ =]localhost$`)},
		{digits, re(`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b\d{12}\b`), "<id>", nil},
	}
})

// replaceWhole replaces old where it is not part of a longer name.
func replaceWhole(text, old, with string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, old)
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case before != "" && isAlnum(before[len(before)-1]), after != "" && (isAlnum(after[0]) || old[0] == '/' && isWord(after[0])):
			out.WriteString(old)
		default:
			out.WriteString(with)
		}
		text = after
	}
}
