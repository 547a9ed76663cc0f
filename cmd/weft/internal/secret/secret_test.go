package secret

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAPartOfASecretIsHiddenLikeTheWhole(t *testing.T) {
	for _, c := range []struct{ value, said, want string }{
		{"Bearer opensesame", "401 for opensesame", "401 for [hidden]"},
		{"Authorization: Bearer opensesame", "bad Authorization opensesame", "bad Authorization [hidden]"},
		{"Basic bWU6c2VzYW1l", "me, sesame, bWU6c2VzYW1l", "me, [hidden], [hidden]"},
		{"postgres://me:p%40ss@db.test/crm", "db.test refuses p@ss and p%40ss", "db.test refuses [hidden] and [hidden]"},
		{"sftp://me:a/b@c@host", "password a/b@c", "password [hidden]"},
		{"me:sesame", "wrong password sesame", "wrong password [hidden]"},
		{"host=db password=sesame", "db: sesame", "db: [hidden]"},
		{"https://api.test/report?api_key=sesame&day=monday", "sesame on monday", "[hidden] on monday"},
		{"https://hooks.test/T0AB12CD3/x9Yz81kQ", "no hook x9Yz81kQ at hooks.test", "no hook [hidden] at hooks.test"},
		{`{"client_secret": "sesame", "type": "account"}`, "account sesame", "account [hidden]"},
		{"-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG\n-----END KEY-----", "line MIIEvQIBADANBgkqhkiG", "line [hidden]"},
		{"a b&c", "?q=a+b%26c", "?q=[hidden]"},
		{"abab", "ababab.", "[hidden]."},
		{`echo "quota exceeded" >&2`, "quota exceeded", "quota exceeded"},
		{"", "nothing", "nothing"},
	} {
		var secrets Set
		secrets.Add(c.value)
		if got := secrets.Hide(c.said); got != c.want {
			t.Errorf("with the secret %q, got %q, want %q", c.value, got, c.want)
		}
	}
}

func TestExpandRemembersWhatItFillsIn(t *testing.T) {
	t.Setenv("ADS_KEY", "x${y}")
	t.Setenv("ADS_EMPTY", "")
	var secrets Set
	if got, err := secrets.Expand("$a=${ADS_KEY}&${"); got != "$a=x${y}&${" || err != nil || secrets.Hide(got) != "$a=[hidden]&${" {
		t.Errorf("got %q and %v, shown as %q", got, err, secrets.Hide(got))
	}
	if _, err := secrets.Expand("${ADS_KEY}${ADS_EMPTY}"); err == nil {
		t.Error("an empty variable was accepted")
	}
}

func TestCredentialsAreHiddenInDataButOtherValuesAreNot(t *testing.T) {
	var c Credentials
	c.AddNamed("Authorization", "Bearer abc/123|xyz")
	c.AddNamed("ACCOUNT", "act_1234567890123")
	c.AddNamed("API_KEY", "12345678")
	const line, hidden = `act_1234567890123,12345678,?t=abc%2F123%7Cxyz,"abc\/123|xyz"` + "\n", `act_1234567890123,12345678,?t=[hidden],"[hidden]"` + "\n"
	for _, r := range []io.Reader{strings.NewReader(strings.Repeat(line, 5000)), iotest.OneByteReader(strings.NewReader(strings.Repeat(line, 5000)))} {
		if got, err := io.ReadAll(c.HideIn(r)); string(got) != strings.Repeat(hidden, 5000) || err != nil {
			t.Errorf("got %.100s and %v", got, err)
		}
	}
}
