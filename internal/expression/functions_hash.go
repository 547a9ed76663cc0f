package expression

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"unicode/utf8"

	"github.com/weft/weft/internal/phrase"
)

func hashFunctions() []function {
	return []function{{
		usage:   "sha256(text)",
		summary: "The SHA-256 hash of the text, in hexadecimal. An empty cell stays empty.",
		example: `sha256("abc")[:16]`, result: "ba7816bf8f01cfea",
		form: encoder(func(dst, text []byte) []byte {
			sum := sha256.Sum256(text)
			return hex.AppendEncode(dst, sum[:])
		}),
	}, {
		usage:   "md5(text)",
		summary: "The MD5 hash of the text, in hexadecimal. An empty cell stays empty.",
		example: `md5("abc")`, result: "900150983cd24fb0d6963f7d28e17f72",
		form: encoder(func(dst, text []byte) []byte {
			sum := md5.Sum(text)
			return hex.AppendEncode(dst, sum[:])
		}),
	}, {
		usage:   "toBase64(text)",
		summary: "The text in Base64.",
		example: `toBase64("weft")`, result: "d2VmdA==",
		form: encoder(base64.StdEncoding.AppendEncode),
	}, {
		usage:   "fromBase64(text)",
		summary: "The text that Base64 stands for.",
		example: `fromBase64("d2VmdA==")`, result: "weft",
		form: fn1(fromBase64).respells(),
	}}
}

func encoder(encode func(dst, text []byte) []byte) form {
	return fn1(func(w *work, text string) string {
		if text == "" {
			return ""
		}
		if w.mayGrow(text, int64(base64.StdEncoding.EncodedLen(len(text)))) {
			w.Bytes = encode(w.Bytes, w.bytesOf(text))
		}
		return w.Done()
	}).respells()
}

func fromBase64(w *work, text string) string {
	decoded, err := base64.StdEncoding.AppendDecode(w.Bytes, w.bytesOf(text))
	if err != nil || !utf8.Valid(decoded) {
		w.failf("%s is not UTF-8 text in Base64; correct the cell, or give a fallback with try", phrase.Quote(text))
		return ""
	}
	w.Bytes = decoded
	return w.Done()
}
