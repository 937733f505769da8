package redact

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

// In these lines the secret stands between « and ». A ^ splits a token's
// prefix, so that no scanner takes this file for a leak.
var secrets = []string{
	"git push https://dev:«hunter2»@example.com/r.git main",
	"psql postgres://app:«p@ss/w0rd#1»@db:5432/app",
	"redis://:«swordfish»@cache",
	"git clone https://«0123456789abcdef0123456789abcdef01234567»@example.com/r",
	"use «gh^p_0123456789abcdefghijABCDEFGHIJ012345» please",
	`"a\n«gh^p_0123456789abcdefghijABCDEFGHIJ012345»"`,
	"id «AK^IAIOSFODNN7EXAMPLE», «wJalrXUtnFEMI/K7MDENG/bPxRfi9YzQ3kLm2PqZ».",
	"«ZXl^KaGJHY2lPaUpJVXpJMU5pSjkuZXlKemRXSWlPaUl4SW4wLmFiYw==»",
	"«sk-^ant-api03-abcdefghij0123456789abcdefghij»",
	"jwt «ey^JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abc-DEF_123». Next",
	"-----BEGIN RSA PRIV^ATE KEY-----«\nMIIEow\nabc==\n»-----END RSA PRIVATE KEY-----\nrest",
	"-----BEGIN PRIV^ATE KEY-----«\nMIIEvQIBADANBgkqhkiG9w0B» and so on",
	`curl -H "Authorization: Bearer «abcdef»" -H 'X-Api-Key: «abcdef»' localhost`,
	`curl -H 'Cookie: «sid=abc; theme=dark»' localhost`,
	`{"Authorization": "Basic «ZGV2OnB3»"}`,
	"curl -su dev:«hunter2» localhost", "curl --user 'dev:«a b»' localhost",
	"curl 'localhost/a?api_key=«abcdef»&page=2&sig=«a1b2c3d4e5»'",
	"curl -d x https://hooks.sl^ack.com/services/«T000/B000/abcdef»",
	"mysql -u root -p«hunter2» app", "mysql -p'«a b»' app", "sshpass -p «pw» ssh -p 22 box",
	"docker login -u dev -p «pw» reg", "redis-cli -a «pw» ping", "echo «pw» | sudo -S ls",
	"SECRET=«" + strings.Repeat("ab1!", 500) + "»; make",
	"PGPASSWORD=«postgres» psql", `export API_TOKEN="«a b c»" && make`, "DB_PASS=«letmein» make",
	"STRIPE_KEY=«abcd1234efgh» make", "DB_PASSWORD_PROD=«abcd1234» make", "PASSWORD=«my.pass» make",
	"tool --password «swordfish» --token=«abcdef» --api-key «abcdef» -v", "java -Ddb.password=«pw» App",
	"db:\n  password: «swordfish»\r\n  user: app", "client_secret: «abcdef» # ours",
	`{"password":"«a \"b\" c»","user":"dev"}`, `-d "{\"apiKey\": \"«abcdef»\"}"`,
	`token := "«abc123def»"`, `'password' => '«pw»',`, `os.environ["API_KEY"] = "«abcdef»"`,
	"<password>«pw»</password>", "Server=db;Pwd=«pw»;Uid=sa", "//r/:_authToken=«abcdef»",
	"the password is «swordfish», try it", "My password for staging is «hunter2».", "the token is «abc123def456»",
	"set the password to «hunter2» now", "CREATE USER a IDENTIFIED BY '«swordfish»';", "ALTER ROLE a PASSWORD '«swordfish»'",
	"aws configure set aws_secret_access_key «abcdef0123456789abcd»",
}

var ordinary = []string{
	"sort --key=2 -t, f", "sort --key=2,2n f", "tool --key name", "tool --key ./tls/server1.key",
	`curl -H "Authorization: Bearer $TOKEN" -u "$U:$P" localhost`, "TOKEN=$(cat f) PASSWORD=${PW:-} make",
	"token: ${{ secrets.TOKEN }}", "git show 0123456789abcdef0123456789abcdef01234567",
	"max_tokens=100 TOKEN_FILE=a1b2c3d4e5 password_min_length=8", "--- PASS: TestLogin2Factor (0.00s)",
	`grep -rn "token=" src "a b"`, `grep "password\|token" f`, "unexpected token: else", "invalid password: must be longer",
	"the password is wrong", "the password is stored in the vault", "the key is to run it twice",
	"password: string", "{apiKey: process.env.S3_KEY!}", "token = cfg.Token", "password = getpass()", "login(password=password, token=self.token)",
	"mysql -p app", "mkdir -p a && ssh -p 22 box", "docker run -u 1000:1000 -p 80:80 mysql", "git push -u origin a:b",
	"docker login --password-stdin reg", "psql --no-password app", "http://localhost:3000/@me", "https://example.com/a:b@c",
	"npm_config_fetch_retry_maxtimeout_setting=1", "git checkout sk-fix-the-login-page-layout", "ssh://git@example.com:22/r",
	"go test -run TestHTTPServer_WithOAuth2AndJSONBody_Returns404 ./...", "internal/auth/token.go:12:3: undefined: x",
	"/var/folders/gz/h7sjhvz13cb0gcrzzcncqtyw0000gn/T/TestCheckpoint2791234/001", "PWD=/srv/app OLDPWD=/srv", "monkey=abcd1234",
	"GOOGLE_APPLICATION_CREDENTIALS=/etc/sa1.json make", "API_KEY=<your-key> make", "use_token=true", "Token::new(1)", "é 世界",
}

func unmark(line string) (text, masked string) {
	for i, part := range strings.Split(strings.NewReplacer("»", "«", "^", "").Replace(line), "«") {
		text += part
		if i%2 == 1 {
			part = Mask
		}
		masked += part
	}
	return text, masked
}

func TestString(t *testing.T) {
	for _, line := range append(secrets, ordinary...) {
		text, want := unmark(line)
		if got := String(text); got != want {
			t.Errorf("String(%q)\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestStringIsIdempotent(t *testing.T) {
	var pieces []string
	for _, line := range append(secrets, ordinary...) {
		text, _ := unmark(line)
		pieces = append(pieces, strings.SplitAfter(text, " ")...)
	}
	property.Check(t, func(t *rapid.T) {
		once := String(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
		if twice := String(once); twice != once {
			t.Fatalf("%q became %q", once, twice)
		}
	})
}

func FuzzString(f *testing.F) {
	for _, line := range secrets {
		text, _ := unmark(line)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if once := String(text); String(once) != once {
			t.Errorf("%q became %q", once, String(once))
		}
		if out := JSON([]byte(text)); text != "" && !json.Valid(out) {
			t.Errorf("invalid JSON %q", out)
		}
	})
}

func TestClip(t *testing.T) {
	text, _ := unmark("é \xff gh^p_0123456789abcdefghijABCDEFGHIJ012345 世界")
	for limit, want := range map[int]string{99: "é \uFFFD [REDACTED] 世界", 23: "é \uFFFD [REDACTED] …", 14: "é \uFFFD [RED…"} {
		if got := Clip(text, limit); got != want {
			t.Errorf("limit %d: got %q, want %q", limit, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	for in, want := range map[string]string{
		`{"z":1.50, "password":1234,"a":{"api_key":["abcdef"],"max_tokens":5}}`: `{"z":1.50,"password":"[REDACTED]","a":{"api_key":["[REDACTED]"],"max_tokens":5}}`,
		`["mysql -ppw","say \"hi\"",null]`:                                      `["mysql -p[REDACTED]","say \"hi\"",null]`,
		`{"Cookie":"a","key":"name"}`:                                           `{"Cookie":"[REDACTED]","key":"name"}`,
		`{"token": "abc123def", `:                                               `"{\"token\": \"[REDACTED]\", "`,
		``:                                                                      ``,
	} {
		if got := string(JSON([]byte(in))); got != want {
			t.Errorf("JSON(%s)\n got %s\nwant %s", in, got, want)
		}
	}
}

func TestGeneralise(t *testing.T) {
	for in, want := range map[string]string{
		"cat /srv/people/jdoe/a /Users/asmith/b /root/c":           "cat ~/a ~/b ~/c",
		`C:\Users\asmith\x owned by asmith and jdoe`:               `~\x owned by <user> and <user>`,
		"cd /home/dev/a && npm run dev":                            "cd ~/a && npm run dev",
		"mail a.b@example.org; ssh -p 22 ops@box":                  "mail <email>; ssh -p 22 <user>@<host>",
		"curl https://a:pw@api.example.dev/v1 10.0.0.7 db.corp":    "curl https://<host>/v1 <host> <host>",
		"arn:aws:iam::123456789012:role/x":                         "arn:aws:iam::<id>:role/x",
		"Could not resolve host: build7":                           "Could not resolve host: <host>",
		"go get github.com/a/b@v1.2.3 && curl http://localhost:80": "",
		"npm i @types/node@20.1.0 src/home/page.tsx .env.local":    "",
	} {
		if want == "" {
			want = in
		}
		for _, text := range []string{in, want} {
			if got := Generalise(text, "/srv/people/jdoe"); got != want {
				t.Errorf("Generalise(%q)\n got %q\nwant %q", text, got, want)
			}
		}
	}
}

func BenchmarkString(b *testing.B) {
	text := strings.Join(ordinary, "\n")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		String(text)
	}
}

// Each run repeats what makes a rule look ahead. The rate must not fall with size.
func BenchmarkRepeats(b *testing.B) {
	for _, piece := range []string{"key=", "cookie:", "a://", "echo ", `token="`, "eyJ.", "-", "password is "} {
		for _, n := range []int{10_000, 100_000} {
			text := strings.Repeat(piece, n)
			b.Run(piece, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					String(text)
				}
			})
		}
	}
}
