package redact

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"io"
)

// JSON masks the secrets in a JSON value, keeping the order of its members.
// The result is always valid: input that is not becomes one redacted string.
func JSON(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 {
		return raw
	}
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	var out bytes.Buffer
	dec := jsontext.NewDecoder(bytes.NewReader(raw), lenient...)
	if err := copyMasked(jsontext.NewEncoder(&out, lenient...), dec, ""); err == nil {
		if _, err := dec.ReadToken(); errors.Is(err, io.EOF) {
			return bytes.TrimSpace(out.Bytes())
		}
	}
	quoted, _ := jsontext.AppendQuote(nil, String(string(raw))) // invalid UTF-8 is replaced
	return quoted
}

// copyMasked copies one value. name is that of the member that holds it.
func copyMasked(enc *jsontext.Encoder, dec *jsontext.Decoder, name string) error {
	tok, err := dec.ReadToken()
	if err != nil {
		return err
	}
	kind := tok.Kind()
	switch kind {
	case '"':
		tok = jsontext.String(member(name, tok.String()))
	case '0':
		if classify(name) == certain {
			tok = jsontext.String(Mask)
		}
	}
	if err := enc.WriteToken(tok); err != nil || kind != '{' && kind != '[' {
		return err
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		if kind == '{' {
			key, err := dec.ReadToken()
			if err != nil {
				return err
			}
			name = key.String()
			if err := enc.WriteToken(jsontext.String(String(name))); err != nil {
				return err
			}
		}
		if err := copyMasked(enc, dec, name); err != nil {
			return err
		}
	}
	return copyMasked(enc, dec, "") // the closing bracket
}

func member(name, text string) string {
	if isSecret(classifyAssigned(name), text) || endsInAny(name, "authorization", "cookie") && !isReference(text) {
		return Mask
	}
	return String(text)
}
