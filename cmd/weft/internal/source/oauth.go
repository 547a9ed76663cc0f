package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
)

// tokens gets the access tokens of one fetch. None is ever stored.
type tokens struct {
	client   *client
	settings clientcredentials.Config
	server   *url.URL
	refresh  string
	current  *oauth2.Token
}

func newTokens(c *client, o config.OAuth) (_ *tokens, err error) {
	for _, setting := range []*string{&o.TokenURL, &o.ClientID, &o.ClientSecret, &o.RefreshToken, &o.Scope} {
		if *setting, err = c.expand(*setting, asItIs); err != nil {
			return nil, err
		}
	}
	t := &tokens{client: c, refresh: o.RefreshToken, settings: clientcredentials.Config{
		TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: o.ClientSecret, Scopes: strings.Fields(o.Scope),
	}}
	if t.server, err = url.Parse(o.TokenURL); err != nil {
		return nil, errs.Usagef("the token_url of stream %q is not a valid one; check it in %s", c.stream.Name, config.FileName)
	}
	t.keepSecret(o.ClientSecret, o.RefreshToken)
	return t, nil
}

func (t *tokens) keepSecret(values ...string) {
	for _, value := range values {
		t.client.secrets.Add(value)
		t.client.credentials.Add(value)
	}
}

// authorize gives a request a token that is still valid.
func (t *tokens) authorize(r *http.Request) error {
	if !t.current.Valid() {
		if t.refresh != "" { // the library lets this replace its own grant type
			t.settings.EndpointParams = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {t.refresh}}
		}
		token, err := t.settings.Token(context.WithValue(t.client.ctx, oauth2.HTTPClient, &http.Client{CheckRedirect: guardRedirect}))
		if err != nil {
			return fmt.Errorf("cannot get an OAuth token: %w", t.explain(err))
		}
		if t.current = token; t.refresh != "" && token.RefreshToken != "" {
			t.refresh = token.RefreshToken
		}
		t.keepSecret(token.AccessToken, token.RefreshToken)
	}
	t.current.SetAuthHeader(r)
	return nil
}

// explain shows a refusal's code but not its text, which may repeat the request.
func (t *tokens) explain(err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return t.client.explain(request{url: t.server}, err)
	}
	reason := http.StatusText(refusal.Response.StatusCode)
	if code := refusal.ErrorCode; code != "" && strings.Trim(code, "abcdefghijklmnopqrstuvwxyz_") == "" {
		reason = code
	}
	err = fmt.Errorf("the server answered %d %s; check oauth", refusal.Response.StatusCode, reason)
	return markTemporary(t.client.explain(request{url: t.server}, err), refusal.Response)
}
