package redact

import (
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// What ends an unquoted value, besides white space.
const (
	shellEnds = "\"'`;&|<>)"
	fieldEnds = shellEnds + ",}"
)

// maxValue is how much of an unquoted value is judged. Without it, a long run
// such as key=key=… would be scanned once for each name in it.
const maxValue = 256

// value is what stands after a name, without its quotes.
type value struct {
	span
	text   string
	quoted bool
}

func valueAt(text string, i int, ends string) value {
	quote := ""
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, `\"`):
		quote = `\"`
	case rest != "" && oneOf(rest[0], "\"'`"):
		quote = rest[:1]
	}
	start := i + len(quote)
	end := start
	if quote != "" {
		for end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote) {
			if text[end] == '\\' && quote == `"` && end+1 < len(text) {
				end++
			}
			end++
		}
		// In grep "token=" file, the quote closes a string and opens none.
		if end > start && (text[start] <= ' ' || oneOf(text[start], ",);|")) {
			end = start
		}
	} else {
		for end < min(len(text), start+maxValue) && text[end] > ' ' && !endsValue(text, end, ends) {
			end++
		}
	}
	return value{span{start, end}, text[start:end], quote != ""}
}

// trim leaves the punctuation after an unquoted value to its sentence.
func (v value) trim(punctuation string) value {
	if !v.quoted {
		v.text = strings.TrimRight(v.text, punctuation)
		v.end = v.start + len(v.text)
	}
	return v
}

func endsValue(text string, i int, ends string) bool {
	if text[i] == '\\' {
		return i+1 == len(text) || oneOf(text[i+1], "\"n|\n")
	}
	return oneOf(text[i], ends)
}

// namedValue finds the value of a variable, flag, field or header whose name
// says that it is a secret.
func namedValue(text string, word span) span {
	name := text[word.start:word.end]
	afterName := skip(text, word.end, func(c byte) bool { return oneOf(c, `"'\]*`) })
	sign := skip(text, afterName, isBlank)
	afterSign := skip(text, sign, func(c byte) bool { return c == '=' || c == ':' })
	switch op := text[sign:afterSign]; {
	case op == "=" || op == ":" || op == ":=":
		if afterSign < len(text) && text[afterSign] == '>' && op == "=" {
			afterSign++
		}
		at := skip(text, afterSign, isBlank)
		if s := header(text, name, at, op); s.found() {
			return s
		}
		if op == "=" && sign == word.end {
			return assigned(text, name, afterSign)
		}
		if word.start > 0 && oneOf(text[word.start-1], "/{") && afterName == word.end && at == afterSign {
			return span{} // a path with a line number, or ${TOKEN:-}
		}
		return field(text, name, at)
	case op == "==" && sign == word.end && name == strings.ToUpper(name):
		return assigned(text, name, sign+1)
	case op != "":
		return span{}
	case sign > word.end && afterName == word.end:
		return following(text, name, sign)
	case strings.HasPrefix(text[word.end:], ">") && classify(name) >= likely:
		if v := valueAt(text, word.end+1, "<"); strings.HasPrefix(text[v.end:], "</") && !isReference(v.text) {
			return v.span
		}
	}
	return span{}
}

// header finds the credentials of an Authorization or Cookie header.
func header(text, name string, at int, op string) span {
	cookie := hasSuffixFold(name, "cookie")
	if !cookie && !hasSuffixFold(name, "authorization") {
		return span{}
	}
	at = skip(text, at, func(c byte) bool { return oneOf(c, "\"'`\\") })
	if cookie {
		inCookies := func(c byte) bool { return c >= ' ' && !oneOf(c, "\"'`\\") }
		cookies := ahead(text, at, maxValue)
		if key, first, _ := strings.Cut(cookies[:skip(cookies, 0, inCookies)], "="); strings.Contains(key, " ") || isReference(first) {
			return span{}
		}
		return span{at, skip(text, at, inCookies)}
	}
	v := valueAt(text, at, fieldEnds)
	switch strings.ToLower(v.text) {
	case "bearer", "basic", "token", "bot", "digest", "negotiate", "apikey", "api-key", "key", "oauth":
		if v = valueAt(text, skip(text, v.end, isBlank), fieldEnds); v.quoted || isOrdinary(v.text) || isReference(v.text) {
			return span{}
		}
		return v.span
	}
	if op == ":" && looksMadeUp(v.text, 8) {
		return v.span
	}
	return span{}
}

// assigned judges NAME=value and --name=value.
func assigned(text, name string, at int) span {
	s := classifyAssigned(name)
	if s == harmless {
		return span{}
	}
	v := valueAt(text, at, shellEnds).trim(",")
	// A keyword argument that passes a variable on, as in f(token=token).
	if !v.quoted && (isCode(v.text) && name != strings.ToUpper(name) || strings.EqualFold(v.text, name)) || !isSecret(s, v.text) {
		return span{}
	}
	return v.span
}

// field judges name: value and name = value, which may be YAML, code or prose.
func field(text, name string, at int) span {
	s := classifyAssigned(name)
	if s == harmless || name == "PASS" { // a test's verdict
		return span{}
	}
	v := valueAt(text, at, fieldEnds)
	if !isSecret(s, v.text) || !v.quoted && isCode(v.text) {
		return span{}
	}
	if strings.EqualFold(name, "token") && !looksMadeUp(v.text, 6) {
		return span{} // a parser's "unexpected token: else"
	}
	rest := strings.TrimLeft(ahead(text, v.end, 8), " \t")
	if v.quoted || isMixed(v.text) || !isOrdinary(v.text) && (rest == "" || oneOf(rest[0], "\r\n\"'#,}\\")) {
		return v.span
	}
	return span{}
}

// following judges what comes after a name and a blank: a flag's argument, a
// bearer token, a password in SQL or in a sentence.
func following(text, name string, at int) span {
	s := classify(name)
	if strings.EqualFold(name, "bearer") {
		s = possible
	} else if strings.EqualFold(name, "identified") && hasPrefixFold(text[at:], "by ") {
		s, at = certain, at+len("by ")
	}
	if s == harmless {
		return span{}
	}
	v := valueAt(text, at, shellEnds).trim(".,")
	switch {
	case name[0] == '-':
		if lex.StartsWith(name, "--no-", "--with-", "--ask-") ||
			strings.HasPrefix(v.text, "-") || !isSecret(s, v.text) || !v.quoted && isOrdinary(v.text) && v.text != "password" {
			return span{}
		}
		return v.span
	case s == certain && (v.quoted && isSecret(likely, v.text) || looksMadeUp(v.text, 6)), looksMadeUp(v.text, 16) && !isPhrase(v.text):
		return v.span
	}
	return stated(text, s, at)
}

// stated finds the X of "password is X" and "the token for staging is X".
func stated(text string, s strength, at int) span {
	for words := range 5 {
		end := skip(text, at, isWord)
		verb := text[at:end]
		if at = skip(text, end, func(c byte) bool { return isBlank(c) || c == ':' }); at == end {
			break
		}
		if verb != "is" && verb != "was" && verb != "to" && !strings.Contains(text[end:at], ":") {
			continue
		}
		v := valueAt(text, at, `"'`).trim(".,;:)?")
		plain := words == 0 && verb == "is" && !isOrdinary(v.text) && !isCode(v.text)
		if s == certain && (isSecret(s, v.text) && plain || looksMadeUp(v.text, 6)) ||
			s == likely && words == 0 && looksMadeUp(v.text, 8) || looksMadeUp(v.text, 16) && !isPhrase(v.text) {
			return v.span
		}
	}
	return span{}
}

// isSecret judges a value given the strength of its name.
func isSecret(s strength, v string) bool {
	if isReference(v) {
		return false
	}
	switch strings.ToLower(v) {
	case "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off":
		return false
	}
	switch s {
	case certain:
		return len(v) > 1 && !strings.HasPrefix(v, "/home/") && !strings.HasPrefix(v, "/Users/")
	case likely:
		return len(v) > 2 && !isPath(v)
	case possible:
		return looksMadeUp(v, 8)
	default:
		return false
	}
}

// isReference reports whether v only points to a secret or stands in for one.
func isReference(v string) bool {
	if strings.Trim(v, "*.xX…") == "" || strings.HasPrefix(v, Mask) && len(v) <= len(Mask)+1 {
		return true
	}
	if name, ok := strings.CutPrefix(strings.TrimPrefix(v, `\`), "$"); ok {
		// $2b$12$… is a hash and $ecr3t! a password, but $TOKEN/x a variable.
		end := skip(name, 0, isWord)
		return end == len(name) || oneOf(name[end], "{(/:. ")
	}
	return oneOf(v[0], "<{[(|") && !strings.HasPrefix(v, Mask) && !isMixed(v) || v[0] == '%' && (len(v) == 2 || v[len(v)-1] == '%') ||
		strings.HasPrefix(v, "op://") || strings.HasPrefix(v, "env:")
}

// isCode reports whether v is a call, an index or a member such as cfg.Token.
func isCode(v string) bool {
	if v = strings.TrimLeft(v, "*&"); strings.HasPrefix(v, "process.env.") || v == "Uint8Array" {
		return true
	}
	end := skip(v, 0, func(c byte) bool { return isLetter(c) || c == '_' || c == '.' })
	if end == len(v) {
		return strings.Contains(strings.Trim(v, "."), ".")
	}
	return end > 0 && oneOf(v[end], "([") && !strings.HasPrefix(v[end:], Mask)
}

func isPath(v string) bool {
	if lex.StartsWith(v, "./", "../", "~/", "http://", "https://") {
		return true
	}
	// Base64 has slashes too, but more capitals and digits.
	if n := count(v); strings.Contains(v, "/") && n.upper*5 < len(v) && (len(v) < 32 || n.digits*10 < len(v) || strings.Contains(v, ".")) {
		return true
	}
	dot := strings.LastIndexByte(v, '.')
	return dot > 0 && len(v)-dot > 2 && len(v)-dot <= 5 && skip(v, dot+1, isLower) == len(v)
}

func isMixed(v string) bool {
	n := count(v)
	return n.digits > 0 && n.lower+n.upper > 0
}

// looksMadeUp reports whether v is long enough and like no word, number or path.
func looksMadeUp(v string, least int) bool {
	if len(v) < least || strings.ContainsAny(v, " ,") || isReference(v) || isPath(v) || isCode(v) {
		return false
	}
	n := count(v)
	return isMixed(v) || len(v) >= 20 && n.upper*4 >= len(v) && n.lower*4 >= len(v)
}

const ordinaryWords = " a an the and or not no in on of to is it its as at by be for from with that this what when where" +
	" my our your their also still now just only always never too very so there here set sent kept shown read same" +
	" wrong right correct incorrect valid invalid empty blank null optional present absent ok fine good bad weak strong" +
	" long short secure insecure safe plain plaintext hidden unknown unset different new old part like case one" +
	" string str text bytes int bool boolean any varchar secretstr flag option argument value field header auth" +
	" token password secret key write "

// isOrdinary reports whether v is more likely the next word of a sentence, or
// the name of a type, than a password.
func isOrdinary(v string) bool {
	v = strings.ToLower(strings.TrimRight(v, ".,;:?"))
	return skip(v, 0, isLower) == len(v) && (endsInAny(v, "ed", "ing", "ly", "ble") || strings.Contains(ordinaryWords, " "+v+" "))
}
