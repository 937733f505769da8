package redact

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// strength says how surely a name announces a secret.
type strength int

const (
	harmless strength = iota
	possible          // key, auth: only a value that looks made up is one
	likely            // token, api_key: a word that also has other meanings
	certain           // password
)

// classify judges the name of a variable, flag, field or header.
func classify(name string) strength {
	name = name[skip(name, 0, func(c byte) bool { return c == '-' || c == '_' }):]
	for name != "" && !isLetter(name[len(name)-1]) {
		name = name[:len(name)-1]
	}
	if len(name) < 2 {
		return harmless
	}
	switch name[len(name)-1] | 0x20 {
	case 'd':
		if hasSuffixFold(name, "password") || hasSuffixFold(name, "passwd") || endsInPart(name, "pwd") && name != "PWD" {
			return certain
		}
	case 'e':
		if hasSuffixFold(name, "passphrase") || hasSuffixFold(name, "passcode") {
			return certain
		}
		if endsInPart(name, "signature") || hasSuffixFold(name, "key_base") {
			return possible
		}
	case 's':
		switch {
		case strings.EqualFold(name, "pass"), hasSuffixFold(name, "credentials"), endsInPart(name, "creds"):
			return possible
		case endsInPart(name, "pass"), endsInAny(name, "sshpass", "storepass", "keypass", "dbpass", "requirepass"):
			return certain
		}
	case 'w':
		if endsInPart(name, "pw") {
			return likely
		}
	case 't':
		if hasSuffixFold(name, "secret") || endsInPart(name, "jwt") {
			return likely
		}
		if endsInPart(name, "pat") || endsInPart(name, "salt") {
			return possible
		}
	case 'n':
		if hasSuffixFold(name, "token") {
			return likely
		}
	case 'y':
		if hasSuffixFold(name, "key") {
			return classifyKey(name)
		}
	case 'h', 'g', 'l':
		if endsInPart(name, "auth") || endsInPart(name, "sig") || endsInPart(name, "credential") {
			return possible
		}
	}
	return harmless
}

func classifyKey(name string) strength {
	kind := strings.TrimRight(name[:len(name)-len("key")], "-_")
	switch {
	case endsInAny(kind, "api", "secret", "access", "private", "auth", "master", "encryption", "signing", "license", "account", "subscription"):
		return likely
	case endsInAny(kind, "public", "pub", "cache", "sort", "primary", "foreign", "partition", "idempotency"), !endsInPart(name, "key"):
		return harmless
	}
	return possible
}

// classifyAssigned also counts a name that only holds the telling word, such
// as DB_PASSWORD_PROD. That is worth the time where a value is known to follow.
func classifyAssigned(name string) strength {
	if s := classify(name); s != harmless || len(name) > 80 ||
		endsInAny(name, "file", "path", "dir", "url", "uri", "name", "id", "type", "arn", "ref", "env", "var", "hash") {
		return s
	}
	for end := len(name); end > 0; {
		if end = strings.LastIndexAny(name[:end], "_-"); end > 0 && classify(name[:end]) >= likely {
			return possible
		}
	}
	return harmless
}

func endsInAny(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if hasSuffixFold(name, suffix) {
			return true
		}
	}
	return false
}

// endsInPart reports whether part is the last part of a snake, kebab or camel name.
func endsInPart(name, part string) bool {
	if !hasSuffixFold(name, part) {
		return false
	}
	i := len(name) - len(part)
	return i == 0 || !isLetter(name[i-1]) || isLower(name[i-1]) && isUpper(name[i])
}

// passwordFlags lists the short flags by which a program takes a password.
func passwordFlags(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump", "7z", "7za", "unrar":
		return attachedP
	case "curl":
		return " -u -U --user --proxy-user -b --cookie "
	case "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore":
		return " -p "
	case "redis-cli", "valkey-cli":
		return " -a "
	case "zip", "unzip", "sqlcmd", "ipmitool":
		return " -P "
	case "ldapsearch", "ldapadd", "ldapmodify", "add-generic-password":
		return " -w "
	case "secret":
		return " -b --body --value "
	case "ssh", "run", "exec", "mkdir":
		return " " // another program's flags begin
	}
	return ""
}

// attachedP marks programs where -pX is a password, and -p X is a prompt for one.
const attachedP = "-pX"

// argument finds a password that only its place in a command gives away.
func argument(text string, word span, flags string) span {
	name := text[word.start:word.end]
	if name == "echo" || name == "printf" {
		return pipedPassword(text, word.end)
	}
	if flags == "" || name[0] != '-' || len(name) < 2 || word.start == 0 || !isBlank(text[word.start-1]) {
		return span{}
	}
	at := skip(text, word.end, func(c byte) bool { return isBlank(c) || c == '=' })
	switch {
	case flags == attachedP && name[1] == 'p':
		at = word.start + len("-p")
	case strings.Contains(flags, " "+name+" "):
	case strings.Contains(flags, " -u ") && name[1] != '-' && name[len(name)-1] == 'u':
		name = "-u" // the last of a cluster, as in -su
	case name[1] != '-' && strings.Contains(flags, " "+name[:2]+" "):
		name, at = name[:2], word.start+2
	default:
		return span{}
	}
	v := valueAt(text, at, shellEnds)
	if name == "-u" || name == "-U" || strings.HasSuffix(name, "user") {
		user, password, _ := strings.Cut(v.text, ":")
		if password == "" {
			return span{}
		}
		v.start, v.text = v.start+len(user)+1, password
	}
	if isReference(v.text) || strings.HasPrefix(v.text, "-") || name == "-b" && isPath(v.text) {
		return span{}
	}
	return v.span
}

// pipedPassword finds the X of "echo X | sudo -S" and its like.
func pipedPassword(text string, i int) span {
	i = skip(text, i, isBlank)
	if strings.HasPrefix(text[i:], "-n ") {
		i += len("-n ")
	}
	v := valueAt(ahead(text, 0, i+256), i, shellEnds)
	reader, piped := strings.CutPrefix(strings.TrimLeft(ahead(text, v.end, 160), `"' `), "|")
	if !piped || isReference(v.text) {
		return span{}
	}
	reader = reader[:skip(reader, 0, func(c byte) bool { return !oneOf(c, "\n;&|") })]
	if lex.Contains(reader, "--password-stdin", "--with-token", "sudo -S", "chpasswd", "secret put", "secret set") {
		return v.span
	}
	return span{}
}
