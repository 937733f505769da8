package redact

import (
	"strings"
	"sync"
)

// shape is a kind of token that its issuer marks with a prefix.
type shape struct {
	prefix string
	tail   int    // the least length after the prefix
	extra  string // what the tail may hold besides letters, digits, _ and -
}

var shapes = [...]shape{
	{"ghp_", 20, ""}, {"gho_", 20, ""}, {"ghu_", 20, ""}, {"ghs_", 20, "."}, {"ghr_", 20, ""}, {"github_pat_", 20, ""},
	{"glpat-", 20, "."}, {"glptt-", 20, ""}, {"glrt-", 20, "."}, {"gldt-", 20, ""}, {"glft-", 20, ""}, {"glcbt-", 20, ""},
	{"gloas-", 20, ""}, {"glsoat-", 20, ""}, {"glffct-", 20, ""}, {"glimt-", 20, ""}, {"glagent-", 20, ""}, {"GR1348941", 20, ""},
	{"glsa_", 32, ""}, {"glc_", 32, "+/="}, {"sk-", 20, ""}, {"sk_", 16, ""}, {"rk_live_", 10, ""}, {"rk_test_", 10, ""},
	{"rk_prod_", 10, ""}, {"sk_live_", 10, ""}, {"sk_test_", 10, ""}, {"sk_prod_", 10, ""}, {"whsec_", 20, "+/="},
	{"xoxb-", 10, ""}, {"xoxp-", 10, ""}, {"xoxa-", 8, ""}, {"xoxr-", 8, ""}, {"xoxs-", 10, ""}, {"xoxo-", 10, ""},
	{"xoxc-", 10, ""}, {"xoxd-", 10, "%+/="}, {"xoxe", 20, "."}, {"xapp-", 10, ""},
	{"AKIA", 16, ""}, {"ASIA", 16, ""}, {"ABIA", 16, ""}, {"ACCA", 16, ""}, {"A3T", 17, ""}, {"ABSK", 60, "+/="},
	{"AIza", 30, ""}, {"ya29.", 20, "."}, {"GOCSPX-", 20, ""}, {"LTAI", 16, ""}, {"AKCp", 60, ""}, {"cmVmd", 50, ""},
	{"npm_", 30, ""}, {"pypi-", 50, ""}, {"rubygems_", 40, ""}, {"CLOJARS_", 50, ""}, {"dckr_pat_", 20, ""},
	{"hf_", 30, ""}, {"api_org_", 30, ""}, {"r8_", 30, ""}, {"gsk_", 30, ""}, {"xai-", 40, ""}, {"pplx-", 40, ""},
	{"lsv2_", 30, ""}, {"tvly-", 20, ""}, {"SG.", 60, ".="}, {"SK", 32, ""}, {"key-", 32, ""}, {"xkeysib-", 60, ""},
	{"shpat_", 32, ""}, {"shpca_", 32, ""}, {"shppa_", 32, ""}, {"shpss_", 32, ""}, {"shippo_", 40, ""},
	{"sq0atp-", 22, ""}, {"sq0csp-", 22, ""}, {"EAAA", 22, ""}, {"EZAK", 50, ""}, {"EZTK", 50, ""}, {"FLWSECK", 12, ""},
	{"dop_v1_", 40, ""}, {"doo_v1_", 40, ""}, {"dor_v1_", 40, ""}, {"dapi", 32, ""}, {"dp.pt.", 40, ""}, {"dp.st.", 40, "."},
	{"dt0c01.", 60, "."}, {"duffel_", 40, "="}, {"fio-u-", 60, "="}, {"fo1_", 40, ""}, {"fm1", 90, "+/="}, {"fm2_", 90, "+/="},
	{"hvs.", 24, ""}, {"hvb.", 24, ""}, {"HRKU-", 30, ""}, {"ico-", 32, ""}, {"lin_api_", 30, ""}, {"ntn_", 30, ""},
	{"secret_", 40, ""}, {"NRAK-", 20, ""}, {"NRII-", 20, ""}, {"NRJS-", 19, ""}, {"ops_eyJ", 40, "+/="}, {"p8e-", 32, ""},
	{"PMAK-", 50, ""}, {"pnu_", 30, ""}, {"pscale_", 32, ".="}, {"pul-", 40, ""}, {"rdme_", 60, ""}, {"sbp_", 30, ""},
	{"sb_secret_", 20, ""}, {"sgp_", 40, ""}, {"sntrys_", 40, "+/="}, {"sntryu_", 40, ""}, {"sha256~", 40, ""},
	{"squ_", 40, ""}, {"sqp_", 40, ""}, {"sqa_", 40, ""}, {"tfp_", 50, ".="}, {"tskey-", 20, ""}, {"tk-us-", 40, ""},
	{"ATATT3", 40, "="}, {"AGE-SECRET-KEY-1", 50, ""}, {"API-", 26, ""}, {"s-s4t2", 60, ""}, {"sm_", 19, ""},
	{"A3-", 30, ""}, {"pat.", 60, "."}, {"sat.", 60, "."}, {"v1.0-", 160, ""}, {"4b1d", 38, ""}, {"EAAM", 90, ""}, {"EAAC", 90, ""},
	{"bedrock-api-key-", 28, "+/="}, {"gitlab_session=", 32, ""}, {"atlasv1.", 60, "="}, {"ZXlK", 30, "+/="}, {"acc_", 40, ".+/="}, {"acc-", 40, ".+/="},
	{"eyJ", 30, ".+/="}, // base64 of a JSON object: a JWT, or a token like one
}

var shapesByInitial = sync.OnceValue(func() *[256][]*shape {
	var index [256][]*shape
	for i, s := range shapes {
		index[s.prefix[0]] = append(index[s.prefix[0]], &shapes[i])
	}
	return &index
})

// shortestToken is the least length of any shape.
const shortestToken = 13

// token recognises a secret by its look alone.
func token(text string, word span) span {
	if word.end-word.start < shortestToken && (word.end == len(text) || !oneOf(text[word.end], ".~+/:=")) {
		return span{}
	}
	start := word.start
	if start > 0 && text[start-1] == '%' && start+2 < word.end && isDigit(text[start]) {
		start += 2 // after a percent escape
	}
	if s := prefixed(text, skip(text, start, func(c byte) bool { return c == '-' || c == '_' })); s.found() {
		return s
	}
	if s := unprefixed(text, word); s.found() {
		return s
	}
	return randomRun(text, word)
}

func prefixed(text string, start int) span {
	rest := text[start:]
	if len(rest) < shortestToken {
		return span{}
	}
	for _, s := range shapesByInitial()[rest[0]] {
		if rest[1] != s.prefix[1] || !strings.HasPrefix(rest, s.prefix) {
			continue
		}
		inTail := func(c byte) bool { return isWord(c) || oneOf(c, s.extra) }
		tail := ahead(rest, len(s.prefix), 256)
		if tail = tail[:skip(tail, 0, inTail)]; len(tail) >= s.tail && !isPhrase(tail) {
			return span{start, start + len(strings.TrimRight(rest[:skip(rest, len(s.prefix), inTail)], "."))}
		}
	}
	return span{}
}

// isPhrase tells a name such as npm_config_fetch_retry_maxtimeout from a token:
// it has several parts, each a short word or number.
func isPhrase(text string) bool {
	parts := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '_' || r == '-' || r == '.' }) {
		n := count(part)
		if len(part) > 16 || n.digits > 8 || n.changes > 2 || n.upper > 1 && n.digits > 0 {
			return false
		}
		parts++
	}
	return parts > 1
}

// unprefixed recognises the tokens whose mark is not a prefix of their own.
func unprefixed(text string, word span) span {
	name, after := text[word.start:word.end], text[word.end:]
	switch {
	case len(name) >= 8 && isDigit(name[len(name)-1]) && strings.HasPrefix(after, ":A"): // Telegram
		if end := skip(text, word.end+1, isWord); end-word.end > 34 {
			return span{word.end + 1, end}
		}
	case len(name) >= 2 && name[len(name)-1] == 'Q' && isDigit(name[len(name)-2]) && strings.HasPrefix(after, "~"): // Azure
		tail := ahead(after, 0, 40)
		if n := skip(tail, 0, func(c byte) bool { return isWord(c) || c == '~' || c == '.' }); n > 31 {
			return span{word.start, word.end + n}
		}
	case len(name) == 40 && strings.HasSuffix(name, "_mmk"): // MaxMind
		return word
	case name == "s" && strings.HasPrefix(after, "."): // Vault, before 1.10
		if end := skip(text, word.end+1, isAlnum); end-word.end == 25 && count(text[word.end:end]).changes > 8 && isMixed(text[word.end:end]) {
			return span{word.start, end}
		}
	}
	return span{}
}

// randomRun recognises a long run of mixed case and digits, whoever issued it.
// Hexadecimal is left alone, as it is nearly always a commit or a checksum.
func randomRun(text string, word span) span {
	if word.start == 0 || !isBase64(text[word.start-1]) {
		end := skip(text, word.start, isBase64)
		if run := text[word.start:end]; len(run) >= 40 && strings.Count(run, "/") <= len(run)/12 && isRandom(run) {
			return span{word.start, skip(text, end, func(c byte) bool { return isWord(c) || c == '=' })}
		}
	}
	if word.end-word.start >= 32 && isRandom(text[word.start:word.end]) {
		return word
	}
	return span{}
}

// tally counts the classes of a text's bytes, and how often one follows another.
type tally struct{ lower, upper, digits, other, changes int }

func count(text string) tally {
	var n tally
	var last *int
	for i := range len(text) {
		class := &n.other
		switch c := text[i]; {
		case isLower(c):
			class = &n.lower
		case isUpper(c):
			class = &n.upper
		case isDigit(c):
			class = &n.digits
		}
		*class++
		if last != nil && last != class {
			n.changes++
		}
		last = class
	}
	return n
}

// isRandom tells base64 from a long CamelCase name, which has fewer capitals
// and keeps to one class for longer.
func isRandom(text string) bool {
	n, size := count(text), len(text)
	return n.digits > 0 && n.upper*4 >= size && n.lower*5 >= size && n.changes*2 >= size && n.other*8 <= size
}

// privateKey finds the body of a PEM private key. Of one that was cut off, it
// finds the lines that look like a body.
func privateKey(text string, word span) span {
	if !strings.HasSuffix(text[word.start:word.end], "-----BEGIN") {
		return span{}
	}
	label, _, closed := strings.Cut(ahead(text, word.end, 60), "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	start := word.end + len(label) + len("-----")
	if next := strings.Index(text[start:], "-----"); next >= 0 && strings.HasPrefix(text[start+next:], "-----END") {
		return span{start, start + next}
	}
	end := start
	for {
		line := skip(text, end, func(c byte) bool { return oneOf(c, " \t\r\n") })
		next := skip(text, line, func(c byte) bool { return isBase64(c) || c == '=' || c == '\\' })
		if next-line < 16 {
			return span{start, end}
		}
		end = next
	}
}

// webhooks are addresses whose path is the secret.
var webhooks = [...]string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
	"discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/", "hooks.zapier.com/hooks/",
}

// urlSecret finds the password or token of a URL, or the path of a webhook.
func urlSecret(text string, word span) span {
	if word.end == len(text) {
		return span{}
	}
	if text[word.end] == '.' {
		for _, hook := range webhooks {
			if strings.HasPrefix(text[word.start:], hook) {
				start := word.start + len(hook)
				return span{start, skip(text, start, func(c byte) bool { return isWord(c) || c == '/' || c == '@' })}
			}
		}
	}
	if !strings.HasPrefix(text[word.end:], "://") {
		return span{}
	}
	start := word.end + len("://")
	user, password := userinfo(ahead(text, start, 1024))
	switch {
	case password != "" && !isReference(password):
		return span{start + len(user) + 1, start + len(user) + 1 + len(password)}
	case len(user) >= 20 && isMixed(user) && !isReference(user):
		return span{start, start + len(user)}
	}
	return span{}
}

// userinfo splits what follows a URL's scheme. People leave @, / and # in
// passwords unescaped, which net/url would misread or refuse.
func userinfo(rest string) (user, password string) {
	rest = rest[:skip(rest, 0, func(c byte) bool { return c > ' ' && !oneOf(c, "\"'`<>") })]
	at := strings.IndexByte(rest, '@')
	if at < 0 {
		return "", ""
	}
	authority := rest[:skip(rest, at, func(c byte) bool { return !oneOf(c, "/?,") })]
	if next := strings.IndexByte(rest[len(authority):], '@'); next > 0 && !strings.ContainsAny(authority[at:], ".:") &&
		!oneOf(rest[len(authority)+next-1], "/") && !strings.ContainsAny(rest[len(authority):len(authority)+next], ",?.") {
		authority = rest[:len(authority)+next+1] // what looked like the host was more of the password
	}
	user, password, _ = strings.Cut(rest[:strings.LastIndexByte(authority, '@')], ":")
	port := skip(password, 0, isDigit)
	if strings.ContainsAny(user, "/?#[") || port > 0 && port < len(password) && oneOf(password[port], "/?") {
		return "", ""
	}
	return user, password
}
